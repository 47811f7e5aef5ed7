// The inverse of cmake/generators/shaders.py.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

namespace clasp {

inline std::vector<uint32_t> unpackSpirv(std::span<const uint8_t> packed) {
  constexpr size_t kHeaderWords = 5;
  constexpr int64_t kNear = 32;
  auto byte = packed.begin();
  const auto varint = [&] {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      value |= uint64_t{*byte & 0x7FU} << shift;
      if (*byte++ < 0x80) return value;
    }
  };
  std::vector<uint32_t> words;
  while (words.size() < kHeaderWords) words.push_back(static_cast<uint32_t>(varint()));
  std::vector<std::vector<uint32_t>> lastOfEachKind;
  int64_t recent = 0;
  while (byte != packed.end()) {
    const uint64_t kind = varint();
    if (kind == lastOfEachKind.size()) {
      const auto head = static_cast<uint32_t>(varint());
      lastOfEachKind.emplace_back(head >> 16).front() = head;
    }
    std::vector<uint32_t>& instruction = lastOfEachKind[kind];
    for (size_t place = 1; place < instruction.size(); ++place) {
      const uint64_t code = varint();
      const int64_t before = instruction[place];
      const auto half = static_cast<int64_t>(code >> 2);
      const int64_t word = ((code & 1) != 0 ? recent : before) + ((code & 2) != 0 ? -half - 1 : half);
      if (std::abs(word - recent) < kNear || (place <= 2 && std::abs(word - before) >= kNear && word > recent))
        recent = word;
      instruction[place] = static_cast<uint32_t>(word);
    }
    words.append_range(instruction);
  }
  return words;
}

}  // namespace clasp
