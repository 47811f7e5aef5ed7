#include "validation/features/shaders/shader_rules.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/spirv.h"
#include "validation/features/shaders/ray_queries.h"

namespace clasp::validation {
namespace {

using spirv::Instruction;
using spv::Op;

uint32_t traitsOf(Op op) {
  // By number, because the EXT hit object instructions are newer than the oldest SPIR-V headers that Clasp builds with.
  constexpr std::array kHitObjectTraces = {5256U, 5260U, 5311U, 5312U, 5316U, 5317U};
  switch (op) {
    case Op::OpRayQueryInitializeKHR: return kQueriesRays;
    case Op::OpTraceRayKHR:
    case Op::OpTraceNV:
    case Op::OpTraceMotionNV:
    case Op::OpTraceRayMotionNV: return kTracesRays;
    default:
      return std::count(kHitObjectTraces.begin(), kHitObjectTraces.end(), static_cast<uint32_t>(op)) != 0 ? kTracesRays
                                                                                                          : 0;
  }
}

bool namesClusterId(const Instruction& decoration, size_t operand) {
  return decoration.has(operand, spv::Decoration::BuiltIn) && decoration.has(operand + 1, spv::BuiltIn::ClusterIDNV);
}

/// The interface follows the entry point's name, whose last word is the first with a zero top byte.
std::span<const uint32_t> interfaceOf(const Instruction& entryPoint) {
  size_t word = 3;
  while (word < entryPoint.words.size() && entryPoint[word] >> 24 != 0) ++word;
  return entryPoint.words.subspan(std::min(word + 1, entryPoint.words.size()));
}

class BuiltInRules {
 public:
  BuiltInRules(std::string_view path, Findings& findings) : path_(path), findings_(findings) {}

  /// Decorations come before types, and types before the variables that use them.
  void visit(const Instruction& instruction) {
    switch (instruction.op()) {
      case Op::OpEntryPoint: entryPoints_.push_back(instruction); break;
      case Op::OpDecorate:
        if (namesClusterId(instruction, 2)) decorated_.insert(instruction[1]);
        break;
      case Op::OpMemberDecorate:
        if (namesClusterId(instruction, 3)) members_[instruction[1]] = instruction[2];
        break;
      case Op::OpTypeInt:
      case Op::OpTypeStruct:
      case Op::OpTypePointer: types_.emplace(instruction[1], instruction); break;
      case Op::OpVariable: checkVariable(instruction); break;
      default: break;
    }
  }

  void checkEntryPoints() {
    for (const Instruction& entryPoint : entryPoints_) {
      if (entryPoint.has(1, spv::ExecutionModel::AnyHitKHR) || entryPoint.has(1, spv::ExecutionModel::ClosestHitKHR)) {
        continue;
      }
      for (const uint32_t id : interfaceOf(entryPoint)) {
        if (variables_.contains(id)) add(kFaultBuiltInStage, id, entryPoint[2], entryPoint[1]);
      }
    }
  }

 private:
  Instruction typeOf(uint32_t id) const {
    const auto found = types_.find(id);
    return found != types_.end() ? found->second : Instruction{};
  }

  void checkVariable(const Instruction& variable) {
    uint32_t typeId = typeOf(variable[1])[3];
    if (const auto member = members_.find(typeId); member != members_.end()) {
      typeId = typeOf(typeId)[size_t{2} + member->second];
    } else if (!decorated_.contains(variable[2])) {
      return;
    }
    variables_.insert(variable[2]);
    if (!variable.has(3, spv::StorageClass::Input)) add(kFaultBuiltInStorage, variable[2], variable[3], 0);
    const Instruction type = typeOf(typeId);
    const bool isInteger = !type.words.empty() && type.op() == Op::OpTypeInt && type[2] == 32;
    if (!isInteger) add(kFaultBuiltInType, variable[2], typeId, 0);
  }

  void add(uint32_t fault, uint32_t variable, uint32_t second, uint32_t third) {
    findings_.add(fault, variable, second, third);
    findings_.addText(path_);
  }

  std::string_view path_;
  Findings& findings_;
  std::vector<Instruction> entryPoints_;
  std::set<uint32_t> decorated_;
  /// From a structure type to its decorated member.
  std::map<uint32_t, uint32_t> members_;
  std::unordered_map<uint32_t, Instruction> types_;
  std::set<uint32_t> variables_;
};

}  // namespace

ModuleTraits checkShader(std::span<const uint32_t> module, std::string_view path, Findings& findings) {
  uint32_t traits = 0;
  bool hasBuiltIn = false;
  const bool wellFormed = spirv::forEachInstruction(module, [&](const Instruction& instruction) {
    const Op op = instruction.op();
    traits |= traitsOf(op);
    if (op == Op::OpDecorate || op == Op::OpMemberDecorate) {
      hasBuiltIn = hasBuiltIn || namesClusterId(instruction, op == Op::OpDecorate ? 2 : 3);
    }
  });
  if (wellFormed && hasBuiltIn) {
    BuiltInRules rules(path, findings);
    spirv::forEachInstruction(module, [&](const Instruction& instruction) { rules.visit(instruction); });
    rules.checkEntryPoints();
  }
  if ((traits & kQueriesRays) == 0) return {traits};
  return {traits & ~kQueriesRays, entryPointsThatQuery(module)};
}

}  // namespace clasp::validation
