#include "validation/features/cluster/description.h"

#include <format>

#include "validation/engine/validated_device.h"
#include "validation/features/cluster/protocol.h"

namespace clasp::validation {
namespace {

std::string describeInput(const Operation& operation) {
  static constexpr std::array kModes = {"implicit destinations", "explicit destinations", "sizes only"};
  std::string text = std::format("{}, maxAccelerationStructureCount {}", kModes.at(operation.mode), operation.maxCount);
  if (operation.op == kOpMove) {
    static constexpr std::array kKinds = {"BLAS", "clusters", "templates", "an unknown type"};
    return text + std::format(", up to {} bytes of {}{}", operation.maxMovedBytes, kKinds.at(operation.kind),
                              (operation.traits & kNoMoveOverlap) != 0 ? ", noMoveOverlap" : "");
  }
  const bool references = operation.op == kOpBottomLevel;
  text += std::format(", up to {} {} each and {} in all", operation.maxPrimitives,
                      references ? "references" : "triangles", operation.maxTotalPrimitives);
  return references ? text
                    : text + std::format(", {} vertices each and {} in all", operation.maxVertices,
                                         operation.maxTotalVertices);
}

std::string describeOperands(ValidatedDevice& device, const Operation& operation) {
  std::string text;
  for (uint32_t operand = 0; operand < kOperandCount; ++operand) {
    const uint64_t address = operation.address[operand];
    if (address == 0 || (operand == kImplicitData && operation.mode != kModeImplicit)) continue;
    text += std::format("\n      {}{} {}", operandName(operand),
                        (operation.indirect >> operand & 1) != 0 ? " stored at" : "",
                        describeAddress(address, device.ownerOf(address, 0)));
  }
  return text;
}

}  // namespace

const char* operationName(uint32_t op) {
  static constexpr std::array kNames = {"move",           "BLAS build",    "cluster build",
                                        "template build", "instantiation", "index request"};
  return kNames.at(op);
}

const char* operandName(uint32_t operand) {
  static constexpr std::array kNames = {"dstImplicitData", "scratchData",   "dstAddressesArray",
                                        "dstSizesArray",   "srcInfosArray", "srcInfosCount"};
  return kNames.at(operand);
}

std::string recordName(uint32_t op) {
  static constexpr std::array kNames = {"MoveObjects",          "BuildClustersBottomLevel",
                                        "BuildTriangleCluster", "BuildTriangleClusterTemplate",
                                        "InstantiateCluster",   "GetTemplateIndices"};
  return std::format("VkClusterAccelerationStructure{}InfoNV", kNames.at(op));
}

std::string describeBuild(ValidatedDevice& device, const CheckedCommand& command, bool withAddresses) {
  const Operation operation = command.argumentsAs<BuildArguments>().described;
  return describeInput(operation) + (withAddresses ? describeOperands(device, operation) : "");
}

}  // namespace clasp::validation
