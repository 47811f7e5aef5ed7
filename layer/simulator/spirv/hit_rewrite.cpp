#include "simulator/spirv/hit_rewrite.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "simulator/spirv/hit_lookup.h"

namespace clasp::simulator {
namespace {

using spirv::Instruction;
using spv::Op;

// The ways of asking about a hit, each in the order of HitField.
template <typename Name>
using Questions = std::array<Name, kDriverFields + 1>;

constexpr Questions<spv::BuiltIn> kBuiltIns = {spv::BuiltIn::InstanceCustomIndexKHR, spv::BuiltIn::InstanceId,
                                               spv::BuiltIn::RayGeometryIndexKHR, spv::BuiltIn::PrimitiveId,
                                               spv::BuiltIn::ClusterIDNV};
constexpr Questions<Op> kGetters[] = {
    {Op::OpRayQueryGetIntersectionInstanceCustomIndexKHR, Op::OpRayQueryGetIntersectionInstanceIdKHR,
     Op::OpRayQueryGetIntersectionGeometryIndexKHR, Op::OpRayQueryGetIntersectionPrimitiveIndexKHR,
     Op::OpRayQueryGetClusterIdNV},
    {Op::OpHitObjectGetInstanceCustomIndexNV, Op::OpHitObjectGetInstanceIdNV, Op::OpHitObjectGetGeometryIndexNV,
     Op::OpHitObjectGetPrimitiveIndexNV, Op::OpHitObjectGetClusterIdNV},
    {Op::OpHitObjectGetInstanceCustomIndexEXT, Op::OpHitObjectGetInstanceIdEXT, Op::OpHitObjectGetGeometryIndexEXT,
     Op::OpHitObjectGetPrimitiveIndexEXT, Op::Max},
};

template <typename Name>
std::optional<HitField> fieldOf(const Questions<Name>& questions, Name name) {
  const auto found = std::ranges::find(questions, name);
  if (found == questions.end() || name == Name(Op::Max)) return std::nullopt;
  return static_cast<HitField>(found - questions.begin());
}

bool isHitEntry(const Instruction& instruction) {
  using enum spv::ExecutionModel;
  return instruction.op() == Op::OpEntryPoint &&
         (instruction.has(1, ClosestHitKHR) || instruction.has(1, AnyHitKHR) || instruction.has(1, IntersectionKHR));
}

/// A hit shader's own variables for these built-ins go out of use, and new ones take their place. So it doesn't matter
/// which of them it had, nor whether other stages in the module share them.
class HitRewriter {
 public:
  HitRewriter(std::span<const uint32_t> module, const std::function<uint64_t()>& rootAddress)
      : module_(module), header_(std::from_range, module.first(spirv::kHeaderWords)), rootAddress_(rootAddress) {}

  Words rewrite() {
    if (!spirv::forEachInstruction(module_, [&](const Instruction& each) { survey(each); })) return {};
    findHitFunctions();
    function_ = 0;
    spirv::forEachInstruction(module_, [&](const Instruction& each) { translateCode(each); });
    if (!changed_) return {};

    Words output = header_;
    for (const auto needed : {spv::Capability::Int64, spv::Capability::PhysicalStorageBufferAddresses}) {
      append(output, Op::OpCapability, std::array{std::to_underlying(needed)});
    }
    function_ = 0;
    spirv::forEachInstruction(module_, [&](const Instruction& each) { translateDeclaration(each, output); });
    output.append_range(lookup_.globals);
    output.append_range(lookup_.code);
    return output;
  }

 private:
  static constexpr size_t kBoundWord = 3;

  void survey(const Instruction& instruction) {
    lookup_.survey(instruction);
    const Op op = instruction.op();
    if (op == Op::OpFunction) function_ = instruction[2];
    if (op == Op::OpFunctionCall) calls_.emplace(function_, instruction[3]);
    if (op == Op::OpTypePointer) pointees_[instruction[1]] = instruction[3];
    if (op == Op::OpVariable && fields_.contains(instruction[2])) types_[instruction[2]] = pointees_[instruction[1]];
    // Shaders of VK_NV_ray_tracing cannot meet a KHR TLAS, and have no geometry index to ask for.
    isLegacy_ = isLegacy_ || (op == Op::OpCapability && instruction.has(1, spv::Capability::RayTracingNV));
    if (isHitEntry(instruction) && !isLegacy_) hitFunctions_.insert(instruction[2]);
    if (op == Op::OpDecorate && instruction.has(2, spv::Decoration::BuiltIn) && instruction[3] <= INT32_MAX) {
      if (const auto field = fieldOf(kBuiltIns, spv::BuiltIn{instruction[3]})) fields_[instruction[1]] = *field;
    }
  }

  void findHitFunctions() {
    for (Words pending(std::from_range, hitFunctions_); !pending.empty();) {
      const auto [first, last] = calls_.equal_range(pending.back());
      pending.pop_back();
      for (auto call = first; call != last; ++call) {
        if (hitFunctions_.insert(call->second).second) pending.push_back(call->second);
      }
    }
  }

  uint32_t loadBuiltIn(HitField field) {
    constexpr uint32_t kInput = std::to_underlying(spv::StorageClass::Input);
    uint32_t& variable = variables_[field];
    if (variable == 0) {
      const uint32_t pointer = lookup_.declare(Op::OpTypePointer, {kInput, lookup_.wordType()});
      variable = lookup_.newId();
      append(lookup_.globals, Op::OpVariable, std::array{pointer, variable, kInput});
    }
    return lookup_.emit(Op::OpLoad, lookup_.wordType(), {variable});
  }

  void answer(HitField field, uint32_t type, uint32_t result, const std::function<uint32_t(HitField)>& driver) {
    changed_ = true;
    const uint32_t value = lookup_.lookUp(field, rootAddress_(), driver);
    append(lookup_.code, type == lookup_.wordType() ? Op::OpCopyObject : Op::OpBitcast,
           std::array{type, result, value});
  }

  bool translateBuiltIn(const Instruction& instruction) {
    const Op op = instruction.op();
    const uint32_t pointer = instruction[op == Op::OpCopyMemory ? 2 : 3];
    const auto found = fields_.find(pointer);
    if (found == fields_.end()) return false;
    const auto driver = [this](HitField field) { return loadBuiltIn(field); };
    if (op == Op::OpLoad) {
      answer(found->second, instruction[1], instruction[2], driver);
    } else if (op == Op::OpCopyMemory) {
      const uint32_t value = lookup_.newId();
      answer(found->second, types_[pointer], value, driver);
      append(lookup_.code, Op::OpStore, std::array{instruction[1], value});
    } else if (op == Op::OpCopyObject || op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain) {
      fields_[instruction[2]] = found->second;
      types_[instruction[2]] = types_[pointer];
      dropped_.insert(instruction[2]);
    } else {
      return false;
    }
    return true;
  }

  bool translateGetter(const Instruction& instruction) {
    for (const Questions<Op>& getters : kGetters) {
      const std::optional<HitField> field = fieldOf(getters, instruction.op());
      if (!field) continue;
      answer(*field, instruction[1], instruction[2], [&](HitField wanted) {
        const Op getter = getters.at(std::to_underlying(wanted));
        const uint32_t type = lookup_.wordType();
        return &getters == kGetters ? lookup_.emit(getter, type, {instruction[3], instruction[4]})
                                    : lookup_.emit(getter, type, {instruction[3]});
      });
      return true;
    }
    return false;
  }

  void translateCode(const Instruction& instruction) {
    if (instruction.op() == Op::OpFunction) function_ = instruction[2];
    if (function_ == 0 || (hitFunctions_.contains(function_) && translateBuiltIn(instruction))) return;
    if (!translateGetter(instruction)) lookup_.code.append_range(instruction.words);
  }

  void translateHitEntry(const Instruction& entry, Words& output) const {
    Words operands;
    bool inName = true;
    for (const uint32_t word : entry.words.subspan(1)) {
      if (inName || !fields_.contains(word)) operands.push_back(word);
      if (operands.size() > 2 && word >> 24 == 0) inName = false;
    }
    operands.append_range(variables_ | std::views::values);
    append(output, Op::OpEntryPoint, operands);
  }

  void translateDeclaration(const Instruction& instruction, Words& output) {
    const Op op = instruction.op();
    if (op == Op::OpFunction) function_ = instruction[2];
    if (function_ != 0) return;
    if (op != Op::OpCapability && !std::exchange(extended_, true)) {
      constexpr char kName[32] = "SPV_KHR_physical_storage_buffer";
      append(output, Op::OpExtension, std::bit_cast<std::array<uint32_t, 8>>(kName));
    }
    if (op == Op::OpDecorate && !std::exchange(decorated_, true)) {
      for (const auto& [field, variable] : variables_) {
        append(output, op,
               std::array{variable, std::to_underlying(spv::Decoration::BuiltIn),
                          std::to_underlying(kBuiltIns.at(std::to_underlying(field)))});
      }
    }
    if (op == Op::OpMemoryModel) {
      append(output, op, std::array{std::to_underlying(spv::AddressingModel::PhysicalStorageBuffer64), instruction[2]});
    } else if (isHitEntry(instruction) && !isLegacy_) {
      translateHitEntry(instruction, output);
    } else if ((op != Op::OpName && op != Op::OpDecorate) || !dropped_.contains(instruction[1])) {
      output.append_range(instruction.words);
    }
  }

  std::span<const uint32_t> module_;
  Words header_;
  const std::function<uint64_t()>& rootAddress_;
  HitLookup lookup_{header_[kBoundWord]};
  /// The one being visited, or 0 before the first.
  uint32_t function_ = 0;
  std::multimap<uint32_t, uint32_t> calls_;
  std::set<uint32_t> hitFunctions_;
  std::map<uint32_t, uint32_t> pointees_;
  // By the ID of a built-in variable, or of a copy of its pointer.
  std::map<uint32_t, HitField> fields_;
  std::map<uint32_t, uint32_t> types_;
  std::set<uint32_t> dropped_;
  std::map<HitField, uint32_t> variables_;
  bool isLegacy_ = false;
  bool changed_ = false;
  bool extended_ = false;
  bool decorated_ = false;
};

}  // namespace

std::vector<uint32_t> withHitLookups(std::span<const uint32_t> module, const std::function<uint64_t()>& rootAddress) {
  return module.size() < spirv::kHeaderWords ? Words() : HitRewriter(module, rootAddress).rewrite();
}

}  // namespace clasp::simulator
