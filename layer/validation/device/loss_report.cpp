#include "validation/device/loss_report.h"

#include <format>

#include "validation/state/validated_device.h"

namespace clasp::validation {
namespace {

constexpr size_t kMostListed = 16;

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
  static constexpr std::array kNames = {"dstImplicitData", "scratchData",   "dstAddressesArray",
                                        "dstSizesArray",   "srcInfosArray", "srcInfosCount"};
  std::string text;
  for (uint32_t operand = 0; operand < kOperandCount; ++operand) {
    const uint64_t address = operation.address[operand];
    if (address == 0 || (operand == kImplicitData && operation.mode != kModeImplicit)) continue;
    text +=
        std::format("\n      {}{} {}", kNames.at(operand), (operation.indirect >> operand & 1) != 0 ? " stored at" : "",
                    describeAddress(address, device.ownerOf(address, 0)));
  }
  return text;
}

std::string describeChecks(uint32_t count, uint32_t findings) {
  return std::format("{} records, {}", count, findings == 0 ? "checks clean" : std::format("{} findings", findings));
}

std::string describeUnfinished(ValidatedDevice& device, const Execution& execution) {
  const CheckedCommand& command = execution.command();
  const Site site = execution.site();
  const bool started = execution.hasReached(&Progress::started);
  std::string checks = started ? "its checks had not finished" : "not checked";
  if (execution.hasReached(&Progress::checked)) {
    checks = describeChecks(loadFromDevice(command.progress->count),
                            loadFromDevice(command.progress->findings) - command.counted.findings);
  }
  return std::format("\n  {}: {} #{} {}{}in {}: {}; {}{}", started ? "running" : "not started",
                     operationName(command.operation.op), command.build, describe(site.labels),
                     site.labels.empty() ? "" : " ", describe(site.objects.front()), checks,
                     describeInput(command.operation), describeOperands(device, command.operation));
}

std::string describeFinished(const BuildSummary& summary) {
  const std::string label = summary.label[0] != '\0' ? std::format(" \"{}\"", summary.label.data()) : "";
  return std::format("\n  finished: {} #{}{}: {}; {}", operationName(summary.operation.op), summary.build, label,
                     describeChecks(summary.count, summary.findings), describeInput(summary.operation));
}

std::string describeFault(ValidatedDevice& device) {
  if (!device.facts.hasDeviceFault || device.vk.GetDeviceFaultInfoEXT == nullptr) return "";
  std::array<VkDeviceFaultAddressInfoEXT, 8> addresses{};
  VkDeviceFaultCountsEXT counts = {VK_STRUCTURE_TYPE_DEVICE_FAULT_COUNTS_EXT, nullptr, addresses.size()};
  VkDeviceFaultInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEVICE_FAULT_INFO_EXT, .pAddressInfos = addresses.data()};
  if (device.vk.GetDeviceFaultInfoEXT(device.handle, &counts, &info) < VK_SUCCESS) return "";
  std::string text;
  for (const auto& fault : std::span(addresses).first(std::min<size_t>(counts.addressInfoCount, addresses.size()))) {
    const bool reads = fault.addressType == VK_DEVICE_FAULT_ADDRESS_TYPE_READ_INVALID_EXT;
    if (!reads && fault.addressType != VK_DEVICE_FAULT_ADDRESS_TYPE_WRITE_INVALID_EXT) continue;
    // The true address is anywhere in an aligned block of `addressPrecision` bytes.
    const uint64_t mask = std::max<uint64_t>(fault.addressPrecision, 1) - 1;
    uint64_t address = fault.reportedAddress;
    for (const uint64_t candidate : {address & ~mask, address | mask}) {
      if (!device.ownerOf(address, 0) && device.ownerOf(candidate, 0)) address = candidate;
    }
    text += std::format("\nThe driver reports an invalid {} at {}{}.", reads ? "read" : "write",
                        describeAddress(address, device.ownerOf(address, 0)),
                        mask != 0 ? std::format(", to within {} bytes", mask + 1) : "");
  }
  return text;
}

}  // namespace

void RecentBuilds::add(const Execution& execution, uint32_t findings) {
  const CheckedCommand& command = execution.command();
  findings += command.hostFindings;
  BuildSummary& summary = last[finished++ % last.size()];
  summary = {command.operation, command.build, loadFromDevice(command.progress->count), findings, {}};
  execution.innermostLabel().copy(summary.label.data(), summary.label.size() - 1);
  if (findings != 0) ++withFindings;
}

std::string describeLoss(ValidatedDevice& device, const RecentBuilds& recent, std::span<const Execution> unfinished) {
  size_t running = 0;
  size_t waiting = 0;
  std::string listed;
  for (uint64_t i = recent.finished - std::min<uint64_t>(recent.finished, recent.last.size()); i < recent.finished;
       ++i) {
    listed += describeFinished(recent.last[i % recent.last.size()]);
  }
  for (const Execution& execution : unfinished) {
    if (execution.command().operation.op >= kOpTopLevel) continue;
    const bool started = execution.hasReached(&Progress::started);
    if (++(started ? running : waiting) <= kMostListed) listed += describeUnfinished(device, execution);
  }

  std::string text = "The device was lost. ";
  if (running + waiting + recent.withFindings == 0) {
    text += std::format("Every cluster build that was checked ({}) had finished and was clean.", recent.finished);
  } else {
    text += std::format(
        "Of the cluster builds, {} had finished ({} with findings), {} were running and {} had not started.",
        recent.finished, recent.withFindings, running, waiting);
  }
  if (device.tallies.hasGaps()) text += " Some work went unchecked: see CLASP-checks-incomplete.";
  return text + listed + describeFault(device);
}

}  // namespace clasp::validation
