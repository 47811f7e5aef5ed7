// The inverse of cmake/generators/shaders.py.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace clasp {

inline std::vector<uint32_t> unpackSpirv(std::span<const uint16_t> packed) {
  constexpr uint32_t kShortInstruction = 0x8000;
  constexpr uint32_t kEscape = 0xFFFF;
  std::vector<uint32_t> words;
  words.reserve(packed.size());
  for (size_t i = 0; i < packed.size(); ++i) {
    const uint32_t half = packed[i];
    if (half == kEscape) {
      words.push_back(uint32_t{packed[i + 1]} << 16 | packed[i + 2]);
      i += 2;
    } else {
      words.push_back(half < kShortInstruction ? half : (half - kShortInstruction) >> 10 << 16 | half % 1024);
    }
  }
  return words;
}

}  // namespace clasp
