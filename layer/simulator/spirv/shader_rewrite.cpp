#include "simulator/spirv/shader_rewrite.h"

#include <map>
#include <set>
#include <string_view>

#include "base/spirv.h"

namespace clasp::simulator {
namespace {

using spirv::Instruction;
using spv::Op;

constexpr size_t kIdBoundWord = 3;

bool isClusterCapability(const Instruction& instruction) {
  return instruction.op() == Op::OpCapability &&
         instruction.has(1, spv::Capability::RayTracingClusterAccelerationStructureNV);
}

bool isClusterExtension(const Instruction& instruction) {
  const std::string_view name(reinterpret_cast<const char*>(instruction.words.data() + 1),
                              instruction.words.size_bytes() - sizeof(uint32_t));
  return instruction.op() == Op::OpExtension && name.starts_with("SPV_NV_cluster_acceleration_structure");
}

bool isClusterDecoration(const Instruction& instruction) {
  return instruction.op() == Op::OpDecorate && instruction.has(2, spv::Decoration::BuiltIn) &&
         instruction.has(3, spv::BuiltIn::ClusterIDNV);
}

bool readsClusterId(const Instruction& instruction) {
  return instruction.op() == Op::OpRayQueryGetClusterIdNV || instruction.op() == Op::OpHitObjectGetClusterIdNV;
}

class Rewriter {
 public:
  explicit Rewriter(std::span<const uint32_t> module) : output_(module.begin(), module.begin() + spirv::kHeaderWords) {}

  void survey(const Instruction& instruction) {
    if (isClusterDecoration(instruction)) variables_.insert(instruction[1]);
    if (instruction.op() == Op::OpTypePointer) pointees_[instruction[1]] = instruction[3];
    if (instruction.op() == Op::OpTypeInt && instruction[2] == 32) integers_.insert(instruction[1]);
    if (readsClusterId(instruction) && !noCluster_.contains(instruction[1])) noCluster_[instruction[1]] = newId();
  }

  void translate(const Instruction& instruction) {
    const Op op = instruction.op();
    if (isClusterCapability(instruction)) {
      // It implies this capability, which a hit shader may therefore not have declared.
      if (!variables_.empty()) emit(Op::OpCapability, {static_cast<uint32_t>(spv::Capability::RayTracingKHR)});
    } else if (isClusterExtension(instruction) || (op == Op::OpDecorate && variables_.contains(instruction[1]))) {
      return;
    } else if (op == Op::OpVariable && variables_.contains(instruction[2])) {
      makePrivate(instruction);
    } else if (readsClusterId(instruction)) {
      emit(Op::OpCopyObject, {instruction[1], instruction[2], noCluster_[instruction[1]]});
    } else {
      output_.insert(output_.end(), instruction.words.begin(), instruction.words.end());
      if (op == Op::OpTypeInt && noCluster_.contains(instruction[1])) {
        emit(Op::OpConstant, {instruction[1], noCluster_[instruction[1]], UINT32_MAX});
      }
      if (op == Op::OpCopyObject || op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain) retype(instruction);
    }
  }

  std::vector<uint32_t> take() { return std::move(output_); }

 private:
  uint32_t newId() { return output_[kIdBoundWord]++; }

  void emit(Op op, std::initializer_list<uint32_t> operands) {
    output_.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | static_cast<uint32_t>(op));
    output_.insert(output_.end(), operands);
  }

  void makePrivate(const Instruction& variable) {
    constexpr auto kPrivate = static_cast<uint32_t>(spv::StorageClass::Private);
    const uint32_t type = pointees_[variable[1]];
    const uint32_t pointer = privatePointers_[variable[2]] = newId();
    const uint32_t value = newId();
    emit(Op::OpTypePointer, {pointer, kPrivate, type});
    integers_.contains(type) ? emit(Op::OpConstant, {type, value, UINT32_MAX})
                             : emit(Op::OpConstantNull, {type, value});
    emit(Op::OpVariable, {pointer, variable[2], kPrivate, value});
  }

  /// A copy of a variable's pointer, just emitted, must have the variable's new storage class.
  void retype(const Instruction& copy) {
    const auto source = privatePointers_.find(copy[3]);
    if (copy.words.size() != 4 || source == privatePointers_.end()) return;
    output_[output_.size() - 3] = privatePointers_[copy[2]] = source->second;
  }

  std::vector<uint32_t> output_;
  std::set<uint32_t> variables_;
  std::set<uint32_t> integers_;
  std::map<uint32_t, uint32_t> pointees_;
  /// From a result type to its constant -1.
  std::map<uint32_t, uint32_t> noCluster_;
  /// From a pointer's ID to its new type.
  std::map<uint32_t, uint32_t> privatePointers_;
};

}  // namespace

std::vector<uint32_t> withoutClusterIds(std::span<const uint32_t> module) {
  bool usesExtension = false;
  const bool wellFormed = spirv::forEachInstruction(module, [&](const Instruction& instruction) {
    usesExtension = usesExtension || isClusterCapability(instruction) || isClusterExtension(instruction) ||
                    isClusterDecoration(instruction);
  });
  if (!wellFormed || !usesExtension) return {};
  Rewriter rewriter(module);
  spirv::forEachInstruction(module, [&](const Instruction& instruction) { rewriter.survey(instruction); });
  spirv::forEachInstruction(module, [&](const Instruction& instruction) { rewriter.translate(instruction); });
  return rewriter.take();
}

}  // namespace clasp::simulator
