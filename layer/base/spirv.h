#pragma once

#include <spirv/unified1/spirv.hpp11>

#include <cstdint>
#include <span>

namespace clasp::spirv {

inline constexpr size_t kHeaderWords = 5;

struct Instruction {
  std::span<const uint32_t> words;

  spv::Op op() const { return static_cast<spv::Op>(words[0] & spv::OpCodeMask); }
  /// Operands count from 1. A missing one reads as 0, which is no ID.
  uint32_t operator[](size_t index) const { return index < words.size() ? words[index] : 0; }
  template <typename Enum>
  bool has(size_t index, Enum value) const {
    return index < words.size() && words[index] == static_cast<uint32_t>(value);
  }
};

inline std::span<const uint32_t> wordsOf(const void* code, size_t bytes) {
  if (code == nullptr || reinterpret_cast<uintptr_t>(code) % sizeof(uint32_t) != 0) return {};
  return {static_cast<const uint32_t*>(code), bytes / sizeof(uint32_t)};
}

/// Visits each instruction. False, after visiting those before the damage, if the module is malformed.
template <typename Visit>
bool forEachInstruction(std::span<const uint32_t> module, Visit&& visit) {
  if (module.size() < kHeaderWords || module[0] != spv::MagicNumber) return false;
  for (auto rest = module.subspan(kHeaderWords); !rest.empty();) {
    const size_t length = rest[0] >> spv::WordCountShift;
    if (length == 0 || length > rest.size()) return false;
    visit(Instruction{rest.first(length)});
    rest = rest.subspan(length);
  }
  return true;
}

}  // namespace clasp::spirv
