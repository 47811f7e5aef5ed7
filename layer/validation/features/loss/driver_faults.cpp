#include "validation/features/loss/driver_faults.h"

#include <algorithm>
#include <bit>
#include <format>

namespace clasp::validation {

DriverFaults::DriverFaults(ValidatedDevice& host) : Feature(host) {
  if (!device.facts.provides(kFaultReportsExtension)) return;
  seen_.reserve(kMostFaults);
  intercept({makeHook<GetFaultReports>("vkGetDeviceFaultReportsKHR", giveReports)});
}

VkResult DriverFaults::askDriver(uint64_t timeout, uint32_t* count, FaultReport* reports) {
  const auto untyped = reinterpret_cast<PFN_vkVoidFunction>(next.GetDeviceFaultReports);
  const VkResult result = reinterpret_cast<GetFaultReports>(untyped)(device.handle, timeout, count, reports);
  if (reports == nullptr || (result != VK_SUCCESS && result != VK_INCOMPLETE)) return result;
  const std::lock_guard lock(mutex_);
  for (const FaultReport& report : std::span(reports, *count)) {
    if ((report.flags & FaultReport::kHasMemoryAddress) == 0) continue;
    if (seen_.size() == kMostFaults) seen_.erase(seen_.begin());
    seen_.push_back(report.faultAddressInfo);
  }
  return result;
}

VkResult DriverFaults::giveReports(VkDevice handle, uint64_t timeout, uint32_t* count, FaultReport* reports) {
  DriverFaults& self = of(handle);
  std::unique_lock lock(self.mutex_);
  const auto owed = static_cast<uint32_t>(self.owed_.size());
  if (owed == 0) {
    lock.unlock();
    return self.askDriver(timeout, count, reports);
  }
  *count = reports != nullptr ? std::min(*count, owed) : owed;
  if (reports == nullptr) return VK_SUCCESS;
  for (uint32_t i = 0; i < *count; ++i) {
    self.owed_[i].pNext = reports[i].pNext;
    reports[i] = self.owed_[i];
  }
  self.owed_.erase(self.owed_.begin(), self.owed_.begin() + *count);
  return self.owed_.empty() ? VK_SUCCESS : VK_INCOMPLETE;
}

std::vector<VkDeviceFaultAddressInfoEXT> DriverFaults::addresses() {
  if (next.GetDeviceFaultReports != nullptr) {
    uint32_t count = 0;
    if (askDriver(0, &count, nullptr) != VK_SUCCESS) count = 0;
    std::vector<FaultReport> taken(count);
    const VkResult result = count != 0 ? askDriver(0, &count, taken.data()) : VK_TIMEOUT;
    taken.resize(result == VK_SUCCESS || result == VK_INCOMPLETE ? count : 0);
    const std::lock_guard lock(mutex_);
    owed_ = std::move(taken);
    if (!seen_.empty()) return seen_;
  }
  if (!device.facts.hasDeviceFault || device.vk.GetDeviceFaultInfoEXT == nullptr) return {};
  std::vector<VkDeviceFaultAddressInfoEXT> found(kMostFaults);
  VkDeviceFaultCountsEXT counts = {VK_STRUCTURE_TYPE_DEVICE_FAULT_COUNTS_EXT, nullptr, kMostFaults};
  VkDeviceFaultInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEVICE_FAULT_INFO_EXT, .pAddressInfos = found.data()};
  if (device.vk.GetDeviceFaultInfoEXT(device.handle, &counts, &info) < VK_SUCCESS) return {};
  found.resize(std::min(counts.addressInfoCount, kMostFaults));
  return found;
}

std::string DriverFaults::describe() {
  std::string text;
  for (const VkDeviceFaultAddressInfoEXT& fault : addresses()) {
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

}  // namespace clasp::validation
