// Writes the SPIR-V that reads the HitTable. It has no branches, so it can go in the middle of any block.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "base/spirv.h"

namespace clasp::simulator {

/// What a shader can ask of a hit. The driver answers all but the last.
enum class HitField : uint8_t { kCustomIndex, kInstance, kGeometry, kPrimitive, kCluster };
inline constexpr size_t kDriverFields = 4;

using Words = std::vector<uint32_t>;

void append(Words& words, spv::Op op, std::span<const uint32_t> operands);

class HitLookup {
 public:
  /// `idBound` is the module's, which new IDs raise.
  explicit HitLookup(uint32_t& idBound) : idBound_(idBound) {}

  /// Call for each of the module's instructions first, since a scalar type may be declared only once.
  void survey(const spirv::Instruction& instruction);

  /// Appends to `code`, and returns the ID of the program's value. `driver` does the same for the driver's.
  uint32_t lookUp(HitField field, uint64_t rootAddress, const std::function<uint32_t(HitField)>& driver);
  /// Appends an instruction with a new result.
  uint32_t emit(spv::Op op, uint32_t type, std::initializer_list<uint32_t> operands);
  /// A type, or with `type` a constant. It is added to `globals` unless it is known.
  uint32_t declare(spv::Op op, const Words& operands, uint32_t type = 0);
  uint32_t wordType() { return declare(spv::Op::OpTypeInt, {32, 0}); }
  uint32_t newId() { return idBound_++; }

  Words globals;
  Words code;

 private:
  uint32_t addressType() { return declare(spv::Op::OpTypeInt, {64, 0}); }
  uint32_t word(uint32_t value) { return declare(spv::Op::OpConstant, {value}, wordType()); }
  uint32_t address(uint64_t value);
  uint32_t compare(spv::Op op, uint32_t left, uint32_t right);
  uint32_t element(uint32_t array, uint32_t index, uint32_t stride);
  uint32_t load(uint32_t type, uint32_t base, uint32_t offset);

  uint32_t& idBound_;
  /// By opcode, type and operands.
  std::map<Words, uint32_t> declared_;
};

}  // namespace clasp::simulator
