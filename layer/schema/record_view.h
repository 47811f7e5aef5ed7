#pragma once

#include <algorithm>
#include <span>

#include "schema/records.h"

namespace clasp::schema {

/// Reads the fields of a record that has been copied from the device. Bytes past the copy's end read as 0.
class RecordView {
 public:
  explicit RecordView(std::span<const std::byte> bytes) : bytes_(bytes) {}

  uint64_t operator[](Field field) const {
    uint64_t value = 0;
    const auto rest = bytes_.subspan(std::min<size_t>(field.offset / 8, bytes_.size()));
    std::ranges::copy(rest.first(std::min(rest.size(), sizeof value)), reinterpret_cast<std::byte*>(&value));
    return value >> field.offset % 8 & UINT64_MAX >> (64 - field.width);
  }

  /// A field of a word that is itself a field.
  uint64_t within(Field word, Field part) const { return (*this)[{word.offset + part.offset, part.width}]; }

 private:
  std::span<const std::byte> bytes_;
};

}  // namespace clasp::schema
