#pragma once

#include "track/tracked_device.h"
#include "validation/device/device_checks.h"
#include "validation/state/device_facts.h"
#include "validation/state/names.h"
#include "validation/state/pipelines.h"
#include "validation/report/tallies.h"
#include "validation/state/validated_command_buffer.h"
#include "validation/state/validated_instance.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {

/// A device with the extension enabled.
class ValidatedDevice final : public ClusterDevice, public Directory {
 public:
  ValidatedDevice(ValidatedInstance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info);
  ~ValidatedDevice() override;

  /// Only for hooks that a ValidatedDevice installed.
  static ValidatedDevice& of(const void* dispatchable) {
    return static_cast<ValidatedDevice&>(Device::of(dispatchable));
  }

  void adjust(DeviceRequest& request) override;
  void start(const VkDeviceCreateInfo& info) override;
  void stop() noexcept override;
  std::unique_ptr<CommandBuffer> makeCommandBuffer() override {
    return std::make_unique<ValidatedCommandBuffer>(*this);
  }
  void objectDestroyed(VkObjectType type, uint64_t object) noexcept override;
  void addressesReleased(const BufferExtent& extent, Release cause) override { names.bury(extent, cause); }

  NamedObject name(VkObjectType type, uint64_t object) override { return names.find(type, object); }
  std::optional<AddressOwner> ownerOf(VkDeviceAddress address, uint32_t usage) override;
  std::string describeBuild(uint32_t build) override { return checks->monitor.history.describe(build); }

  Site siteOf(const char* command);
  Site siteOf(const char* command, const ValidatedCommandBuffer& buffer, Labels::Mark labels);

  /// Reports a call's findings at the Site that `makeSite` returns. True if the call should be skipped.
  template <typename MakeSite>
  bool report(const Findings& findings, MakeSite makeSite) noexcept {
    if (findings.count() == 0) [[likely]] {
      return false;
    }
    bool skip = findings.withheld();
    const bool reported = attempt([&] { skip = reporter.report(findings.list(), makeSite()) || skip; });
    if (!reported || findings.list().size() != findings.count()) reporter.noteLostFinding();
    return skip;
  }

  const Settings& settings;
  Reporter& reporter;
  const DeviceFacts facts;
  Names names;
  Pipelines pipelines;
  Tallies tallies;
  std::atomic<uint32_t> largestQuery{0};
  /// Null if device checks are off or could not start.
  std::unique_ptr<DeviceChecks> checks;
  /// Why builds go unchecked on the device although the settings ask for it.
  std::optional<uint32_t> standingGap;
};

}  // namespace clasp::validation
