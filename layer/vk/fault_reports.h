// VK_KHR_device_fault, which may be newer than the headers.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>

namespace clasp {

inline constexpr const char* kFaultReportsExtension = "VK_KHR_device_fault";

/// VkDeviceFaultInfoKHR.
struct FaultReport {
  static constexpr uint32_t kHasMemoryAddress = 2;

  uint32_t sType = 1000573002;
  void* pNext = nullptr;
  VkFlags flags = 0;
  uint64_t groupId = 0;
  char description[VK_MAX_DESCRIPTION_SIZE]{};
  VkDeviceFaultAddressInfoEXT faultAddressInfo{};
  VkDeviceFaultAddressInfoEXT instructionAddressInfo{};
  VkDeviceFaultVendorInfoEXT vendorInfo{};
};

using GetFaultReports = VkResult(VKAPI_PTR*)(VkDevice, uint64_t timeout, uint32_t* count, FaultReport* reports);

#ifdef VK_KHR_device_fault
static_assert(sizeof(FaultReport) == sizeof(VkDeviceFaultInfoKHR));
static_assert(offsetof(FaultReport, faultAddressInfo) == offsetof(VkDeviceFaultInfoKHR, faultAddressInfo));
static_assert(FaultReport().sType == VK_STRUCTURE_TYPE_DEVICE_FAULT_INFO_KHR);
static_assert(FaultReport::kHasMemoryAddress == VK_DEVICE_FAULT_FLAG_MEMORY_ADDRESS_KHR);
#endif

}  // namespace clasp
