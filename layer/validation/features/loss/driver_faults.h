#pragma once

#include "validation/engine/validated_device.h"
#include "vk/fault_reports.h"

namespace clasp::validation {

/// What the driver says about a loss, through either device fault extension.
///
/// The KHR one returns each report only once. So the program gets those that the layer has taken, and the layer
/// remembers the addresses in those that the program has.
class DriverFaults : public Feature<DriverFaults, ValidatedDevice> {
 public:
  explicit DriverFaults(ValidatedDevice& host);
  /// A line for each invalid access.
  std::string describe();

 private:
  static constexpr uint32_t kMostFaults = 8;

  static VKAPI_ATTR VkResult VKAPI_CALL giveReports(VkDevice handle, uint64_t timeout, uint32_t* count,
                                                    FaultReport* reports);
  VkResult askDriver(uint64_t timeout, uint32_t* count, FaultReport* reports);
  std::vector<VkDeviceFaultAddressInfoEXT> addresses();

  std::mutex mutex_;
  std::vector<FaultReport> owed_;
  /// The latest.
  std::vector<VkDeviceFaultAddressInfoEXT> seen_;
};

}  // namespace clasp::validation
