#pragma once

#include "track/queue_labels.h"
#include "track/tracked_device.h"
#include "validation/engine/build_history.h"
#include "validation/engine/device_facts.h"
#include "validation/engine/pipeline_traits.h"
#include "validation/engine/validated_instance.h"
#include "validation/report/tallies.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {

class DeviceChecks;

/// A device with either extension enabled: what its features share.
class ValidatedDevice : public TrackedDevice, public Directory {
 public:
  ValidatedDevice(ValidatedInstance& parent, VkPhysicalDevice physical, const VkDeviceCreateInfo& info);

  static ValidatedDevice& of(const CommandBuffer& buffer) { return static_cast<ValidatedDevice&>(buffer.device); }

  void adjust(DeviceRequest& request) override;
  void stop() noexcept override;

  NamedObject name(VkObjectType type, uint64_t object) override { return names.find(type, object); }
  std::optional<AddressOwner> ownerOf(VkDeviceAddress address, uint32_t usage) override;
  std::optional<AddressOwner> formerOwnerOf(VkDeviceAddress address) override { return names.findBuried(address); }
  std::string describeBuild(uint32_t build) override { return builds.describe(build); }
  std::string describeWrite(uint32_t write) override { return writes.describe(write); }

  Site siteOf(const char* command);
  Site siteOf(const char* command, const CommandBuffer& buffer, Labels::Mark labels);

  // These two may run the program's callbacks, so they are only for its own calls, under no lock.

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
  void noteGap(uint32_t gap, const char* command) noexcept;

  const Settings& settings;
  Reporter& reporter;
  const DeviceFacts facts;
  Names names;
  QueueLabels queueLabels;
  Pipelines pipelines;
  Tallies tallies;
  BuildHistory builds;
  /// Transfers and KHR builds that may have overwritten objects.
  BuildHistory writes;
  /// Null if device checks are off or could not start.
  DeviceChecks* checks = nullptr;
  /// Why builds go unchecked on the device although the settings ask for it.
  std::optional<uint32_t> standingGap;

 protected:
  /// Starts what every feature relies on. `alsoForChecks` makes more that device checks cannot run without.
  void startEngine(const VkDeviceCreateInfo& info, void (*alsoForChecks)(ValidatedDevice&));

 private:
  bool wantsChecks() const { return settings.deviceChecks && (facts.featureEnabled || facts.partitionsEnabled); }
  VkDeviceSize memoryBudget() const;

  const bool budgetChosen_;
};

}  // namespace clasp::validation
