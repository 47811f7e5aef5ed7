#pragma once

#include <algorithm>
#include <span>

#include "schema/record_view.h"
#include "validation/features/cluster/dump/protocol.h"

namespace clasp::validation {

/// What the device copied of one execution.
struct CapturedBuild {
  static RecordView fieldsOf(const CapturedRecord& record) {
    return RecordView(std::as_bytes(std::span(record.words)));
  }

  uint32_t elementWords() const { return operation.op == kOpBottomLevel ? 2 : kTriangleWords; }

  /// Empty if they were cut. After a device loss the record may hold anything.
  std::span<const uint32_t> elementsOf(const CapturedRecord& record) const {
    const uint64_t words = uint64_t{record.elements} * elementWords();
    return record.payload + words <= payload.size() ? payload.subspan(record.payload, words) : payload.first(0);
  }

  bool isCut(const CapturedRecord& record) const { return record.elements != 0 && elementsOf(record).empty(); }
  size_t cutPayloads() const {
    return static_cast<size_t>(std::ranges::count_if(records, [&](const auto& record) { return isCut(record); }));
  }

  Operation operation;
  Capture capture;
  std::span<const CapturedRecord> records;
  std::span<const uint32_t> payload;
};

/// Whether a word of a captured triangle could be read.
inline bool wasRead(std::span<const uint32_t> triangle, uint32_t word) {
  return (triangle[kReadBitsWord] >> word & 1) != 0;
}

}  // namespace clasp::validation
