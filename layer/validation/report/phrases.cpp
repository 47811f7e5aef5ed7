#include "validation/report/phrases.h"

#include <spirv/unified1/spirv.hpp11>

#include <algorithm>
#include <bit>
#include <format>

#include "vk/registry.h"

namespace clasp::validation {
namespace {

using Enumerants = std::span<const registry::Enumerant>;

/// The inverse of packSubject().
struct Subject {
  explicit Subject(uint64_t packed)
      : member(packed & (kThroughSlot - 1)),
        throughSlot((packed & kThroughSlot) != 0),
        state(packed >> 8 & 0xFF),
        detail(packed >> 16 & 0xFFFF),
        index(static_cast<uint32_t>(packed >> 32)) {}
  uint32_t member;
  bool throughSlot;
  uint32_t state;
  uint32_t detail;
  uint32_t index;
};

std::string enumName(Enumerants table, uint64_t value) {
  const registry::Enumerant* found = registry::find(table, static_cast<uint32_t>(value));
  return found != nullptr ? found->name() : std::to_string(static_cast<int32_t>(value));
}

std::string everyName(Enumerants table) {
  std::string names;
  for (const auto& known : table)
    names += std::format("{}{} ({})", names.empty() ? "" : ", ", known.name(), known.value);
  return names;
}

std::string flagNames(Enumerants table, uint64_t flags) {
  std::string names;
  for (const auto& known : table) {
    if ((known.value & flags) != 0) names += std::format("{}{}", names.empty() ? "" : "|", known.name());
  }
  return names;
}

const char* operandPath(uint64_t operand) {
  static constexpr std::array<const char*, kOperandCount> kPaths = {
      "pCommandInfos->dstImplicitData",
      "pCommandInfos->scratchData",
      "pCommandInfos->dstAddressesArray.deviceAddress",
      "pCommandInfos->dstSizesArray.deviceAddress",
      "pCommandInfos->srcInfosArray.deviceAddress",
      "pCommandInfos->srcInfosCount",
  };
  return kPaths.at(operand);
}

const char* usageName(uint32_t usage) {
  if (usage == kUsageStorage) return "VK_BUFFER_USAGE_STORAGE_BUFFER_BIT";
  return usage == kUsageBuildInput ? "VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR"
                                   : "VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR";
}

std::string executionModelName(uint64_t model) {
  switch (static_cast<spv::ExecutionModel>(model)) {
    case spv::ExecutionModel::Vertex: return "Vertex";
    case spv::ExecutionModel::Fragment: return "Fragment";
    case spv::ExecutionModel::GLCompute: return "GLCompute";
    case spv::ExecutionModel::RayGenerationKHR: return "RayGenerationKHR";
    case spv::ExecutionModel::IntersectionKHR: return "IntersectionKHR";
    case spv::ExecutionModel::MissKHR: return "MissKHR";
    case spv::ExecutionModel::CallableKHR: return "CallableKHR";
    default: return std::to_string(model);
  }
}

/// `packedRoom` is from packRoom().
std::string shortage(uint64_t packedRoom, uint64_t bytes) {
  const uint64_t stride = strideIn(packedRoom);
  const uint64_t element = elementIn(packedRoom);
  const uint64_t room = roomOf(packedRoom);
  std::string text = std::format(", which leaves {} bytes in the buffer, but {} are needed", room, bytes);
  if (element == 0 || stride == 0 || bytes <= element) return text;
  const uint64_t strides = (bytes - element) / stride;
  return std::format("{} for {} elements: {} x a stride of {}, plus {} for the last", text, strides + 1, strides,
                     stride, element);
}

}  // namespace

std::string Phrases::phrase(uint64_t value, std::string_view style) {
  if (style.empty()) return std::to_string(value);
  if (style == "hex") return std::format("{:#x}", value);
  if (style == "length") return value != 0 ? std::format(", for {} bytes,", value) : ",";
  if (style == "signed") return std::to_string(static_cast<int32_t>(value));
  if (style == "float") return std::format("{}", std::bit_cast<float>(static_cast<uint32_t>(value)));
  if (style == "axis") return {"xyz"[value % 3]};
  if (style == "address") return address(value);
  if (style == "subject") return subject();
  if (style == "operand") return std::format("the memory at {}", operandPath(value));
  if (style == "element") return std::to_string(Subject(value).index);
  if (style == "problem") return problem();
  if (style == "occupant") return occupant();
  if (style == "pointer" || style == "chain") return pointer();
  if (style == "build") return site_.directory->describeBuild(static_cast<uint32_t>(value));
  if (style == "pipeline") return mention(site_.directory->name(VK_OBJECT_TYPE_PIPELINE, value));
  if (style == "sType") return enumName(registry::structureTypes(), value);
  if (style == "format") return enumName(registry::formats(), value);
  if (style == "opType") return enumName(registry::opTypes(), value);
  if (style == "opTypes") return everyName(registry::opTypes());
  if (style == "opModes") return everyName(registry::opModes());
  if (style == "objectTypes") return everyName(registry::objectTypes());
  if (style == "buildFlags") return flagNames(registry::buildFlags(), value);
  if (style == "executionModel") return executionModelName(value);
  throw std::format_error("unknown style in the catalogue");
}

std::string Phrases::record() const {
  return finding_.record ? std::format("{}[{}]", site_.recordPath, finding_.record->index) : site_.recordPath;
}

std::string Phrases::address(uint64_t value, uint32_t usage) {
  const std::optional<AddressOwner> owner = site_.directory->ownerOf(value, usage);
  if (owner) mention(owner->buffer);
  return describeAddress(value, owner);
}

std::string Phrases::mention(NamedObject object) {
  std::string text = describe(object);
  const auto isSame = [&](const NamedObject& other) {
    return other.type == object.type && other.handle == object.handle;
  };
  if (std::none_of(objects_.begin(), objects_.end(), isSame)) objects_.push_back(std::move(object));
  return text;
}

std::string describeSubject(uint64_t packed, const std::string& record) {
  const Subject subject(packed);
  const std::string path = subject.member < kOperandCount ? operandPath(subject.member)
                                                          : std::vformat(subjectPath(subject.member),
                                                                         std::make_format_args(record, subject.index));
  return subject.throughSlot ? "The address stored at " + path : path;
}

std::string Phrases::subject() const { return describeSubject(finding_.values[0], record()); }

std::string Phrases::problem() {
  const Subject packed(finding_.values[0]);
  const auto [unused, start, bytes, room] = finding_.values;
  if (packed.state == kFitNull || start == 0) {
    // The search asks for one byte where the size is not known yet.
    const std::string needed = bytes > 1 ? std::format("{} bytes", bytes) : "memory";
    return std::format("{} is 0, but this command needs {} there", subject(), needed);
  }
  const std::string head = std::format("{} is {}", subject(), address(start, packed.detail));
  switch (packed.state) {
    case kFitWrongUsage: return std::format("{}, but no buffer there has {}", head, usageName(packed.detail));
    case kFitTooShort: return head + shortage(room, bytes);
    case kFitUnbound: return head + ", but the part of this sparse buffer that is needed has no memory bound";
    default: break;
  }
  // Below this, no known driver puts a buffer.
  constexpr uint64_t kLeastAddress = 1 << 24;
  const char* hint = start >= kLeastAddress ? ""
                     : packed.member == kCountWord || packed.member == kPartitionedCount
                         ? ". It must be the address of the count, not the count itself"
                         : ". It looks like an offset or an index, not a device address";
  return std::format("{}, but must be inside a live buffer that has memory{}", head, hint);
}

std::string Phrases::killer(uint32_t packed) const {
  const uint32_t number = packed >> kCauseBits;
  switch (packed & ((1U << kCauseBits) - 1)) {
    case kByObject: return site_.directory->describeBuild(number);
    case kByScratch: return "the scratch memory of " + site_.directory->describeBuild(number);
    case kByOutputArray: return "an output array of " + site_.directory->describeBuild(number);
    default: return site_.directory->describeWrite(number);
  }
}

std::string Phrases::release(uint64_t address, std::string_view object) {
  std::string text = std::format("the memory that held {} has since been freed or unbound", object);
  const std::optional<AddressOwner> former = site_.directory->formerOwnerOf(address);
  return former ? std::format("{} (the last buffer released there was {})", text, mention(former->buffer)) : text;
}

std::string Phrases::occupant() {
  const Subject packed(finding_.values[0]);
  const auto [unused, asked, distanceAndKiller, sizeAndBuild] = finding_.values;
  const auto size = static_cast<uint32_t>(sizeAndBuild);
  const auto distance = static_cast<uint32_t>(distanceAndKiller);
  const auto number = static_cast<uint32_t>(sizeAndBuild >> 32);
  if (packed.state == kFoundNothing) return "nothing was built there";
  if (packed.state == kFoundMisaligned) return std::format("it is not a multiple of that type's alignment, {}", size);
  if (packed.state == kFoundReleased && packed.detail == kKindNone) return release(asked, "the objects there");
  const std::string build =
      packed.detail == kKindOrdinary ? site_.directory->describeWrite(number) : site_.directory->describeBuild(number);
  if (packed.state == kFoundDropped) return std::format("{}, which would have written it, was dropped", build);

  static constexpr std::array kKinds = {
      "BLAS", "cluster", "template", "object", "KHR acceleration structure", "partitioned TLAS"};
  const std::string object =
      std::format("{}{} from {}", size != 0 ? std::format("{}-byte ", size) : "", kKinds.at(packed.detail), build);
  switch (packed.state) {
    case kFoundInside: return std::format("it is {} bytes into a {}", distance, object);
    case kFoundOverwritten: return std::format("what was there is overwritten from byte {} by a {}", distance, object);
    case kFoundRebuilt: return std::format("it has since been replaced by a {}", object);
    case kFoundKilled:
      return std::format("the {} has since been overwritten by {}", object,
                         killer(static_cast<uint32_t>(distanceAndKiller >> 32)));
    case kFoundChanged:
      return std::format("the {} has since been overwritten by the host, a shader or a transfer queue", object);
    case kFoundReleased: return release(asked, "a " + object);
    case kFoundLeftOver:
      return std::format(
          "the {} is left from an earlier use of an implicit destination, which a later build has taken over", object);
    default: return std::format("it holds a {}", object);
  }
}

std::string Phrases::pointer() const {
  const auto [value, reason, type, unused] = finding_.values;
  switch (reason) {
    case kNull: return "is NULL";
    case kMisaligned: return std::format("is {:#x}, which is misaligned", value);
    case kUnreadable: return std::format("is {:#x}, which is not readable memory", value);
    case kUnwritable: return std::format("is {:#x}, which is not writable memory", value);
    case kBrokenChain: return std::format("is {:#x}, which starts a cyclic or unreadable chain", value);
    default:
      return std::format("is {:#x}, a structure whose sType is {}", value, enumName(registry::structureTypes(), type));
  }
}

}  // namespace clasp::validation
