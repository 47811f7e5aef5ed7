#include "simulator/spirv/hit_lookup.h"

#include <utility>

#include "simulator/objects/hit_table.h"

namespace clasp::simulator {

using spv::Op;

void append(Words& words, Op op, std::span<const uint32_t> operands) {
  words.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | std::to_underlying(op));
  words.append_range(operands);
}

void HitLookup::survey(const spirv::Instruction& instruction) {
  const uint32_t op = std::to_underlying(instruction.op());
  if (instruction.op() == Op::OpTypeBool) declared_[{op, 0}] = instruction[1];
  if (instruction.op() == Op::OpTypeInt) declared_[{op, 0, instruction[2], instruction[3]}] = instruction[1];
}

uint32_t HitLookup::declare(Op op, const Words& operands, uint32_t type) {
  Words key = {std::to_underlying(op), type};
  key.append_range(operands);
  uint32_t& id = declared_[key];
  if (id != 0) return id;
  id = newId();
  Words all = type != 0 ? Words{type, id} : Words{id};
  all.append_range(operands);
  append(globals, op, all);
  return id;
}

uint32_t HitLookup::emit(Op op, uint32_t type, std::initializer_list<uint32_t> operands) {
  Words all = {type, newId()};
  all.append_range(operands);
  append(code, op, all);
  return all[1];
}

uint32_t HitLookup::address(uint64_t value) {
  return declare(Op::OpConstant, {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)}, addressType());
}

uint32_t HitLookup::compare(Op op, uint32_t left, uint32_t right) {
  return emit(op, declare(Op::OpTypeBool, {}), {left, right});
}

uint32_t HitLookup::element(uint32_t array, uint32_t index, uint32_t stride) {
  const uint32_t type = addressType();
  const uint32_t offset = emit(Op::OpIMul, type, {emit(Op::OpUConvert, type, {index}), address(stride)});
  return emit(Op::OpIAdd, type, {array, offset});
}

uint32_t HitLookup::load(uint32_t type, uint32_t base, uint32_t offset) {
  const uint32_t pointerType =
      declare(Op::OpTypePointer, {std::to_underlying(spv::StorageClass::PhysicalStorageBuffer), type});
  const uint32_t place = emit(Op::OpIAdd, addressType(), {base, address(offset)});
  return emit(Op::OpLoad, type,
              {emit(Op::OpConvertUToPtr, pointerType, {place}), std::to_underlying(spv::MemoryAccessMask::Aligned),
               type == wordType() ? 4U : 8U});
}

// A shader may ask about a hit that it doesn't have, and get junk from the driver. So each index is checked, and one
// that fails reads the record again in place of what it would have led to.
uint32_t HitLookup::lookUp(HitField field, uint64_t rootAddress, const std::function<uint32_t(HitField)>& driver) {
  const uint32_t type = wordType();
  const uint32_t wide = addressType();
  const uint32_t slot = emit(Op::OpISub, type, {driver(HitField::kCustomIndex), word(HitTable::kFirstSlot)});
  const uint32_t wanted = emit(Op::OpShiftRightLogical, type, {slot, word(HitTable::kPageShift)});
  const uint32_t blank = word(HitTable::kPages);
  const uint32_t page = emit(Op::OpSelect, type, {compare(Op::OpULessThan, wanted, blank), wanted, blank});
  const uint32_t record =
      element(load(wide, element(address(rootAddress), page, sizeof(VkDeviceAddress)), 0),
              emit(Op::OpBitwiseAnd, type, {slot, word(HitTable::kPageSlots - 1)}), sizeof(HitRecord));
  const uint32_t otherwise = field == HitField::kCluster ? word(UINT32_MAX) : driver(field);
  const auto loadIf = [&](uint32_t condition, uint32_t base, uint32_t offset) {
    return emit(Op::OpSelect, type, {condition, load(type, base, offset), otherwise});
  };
  if (field == HitField::kCustomIndex || field == HitField::kInstance) {
    const uint32_t inUse = compare(Op::OpINotEqual, load(type, record, offsetof(HitRecord, inUse)), word(0));
    return loadIf(inUse, record,
                  field == HitField::kInstance ? offsetof(HitRecord, instance) : offsetof(HitRecord, customIndex));
  }

  const uint32_t entries = load(wide, record, offsetof(HitRecord, entries));
  const auto entryIf = [&](uint32_t condition, uint32_t index) {
    return emit(Op::OpSelect, wide, {condition, element(entries, index, HitTable::kEntryBytes), record});
  };
  const uint32_t geometries = load(type, record, offsetof(HitRecord, geometries));
  const uint32_t geometry = driver(HitField::kGeometry);
  const uint32_t isCluster = compare(Op::OpULessThan, geometry, geometries);
  const uint32_t geometryEntry = entryIf(isCluster, geometry);
  if (field == HitField::kGeometry) return loadIf(isCluster, geometryEntry, sizeof(uint32_t));

  const uint32_t triangle = emit(Op::OpIAdd, type, {load(type, geometryEntry, 0), driver(HitField::kPrimitive)});
  const uint32_t exists = compare(Op::OpULessThan, triangle, load(type, record, offsetof(HitRecord, triangles)));
  const uint32_t triangleEntry = entryIf(exists, emit(Op::OpIAdd, type, {geometries, triangle}));
  return loadIf(exists, triangleEntry, field == HitField::kPrimitive ? sizeof(uint32_t) : 0);
}

}  // namespace clasp::simulator
