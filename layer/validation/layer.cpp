// The validation layer: the one file that knows every feature.
#include "validation/ledger/ledger.h"

namespace clasp {
namespace validation {

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a function's name.
#define CLASP_START(name)      \
  void name(ValidatedDevice&); \
  name(device)

/// A feature sees a call before those above it do.
// NOLINTNEXTLINE(misc-use-anonymous-namespace): the functions that it declares would be anonymous too.
static void startFeatures(ValidatedDevice& device) {
  CLASP_START(startOverwrites);
  CLASP_START(startBarriers);
  CLASP_START(startTopLevel);
  CLASP_START(startShaders);
  CLASP_START(startStatistics);
  CLASP_START(startLoss);
  CLASP_START(startDumps);
  CLASP_START(startCluster);
  CLASP_START(startPartitioned);
}

namespace {

struct FeaturedDevice final : ValidatedDevice {
  using ValidatedDevice::ValidatedDevice;

  void start(const VkDeviceCreateInfo& info) override {
    startEngine(info, [](ValidatedDevice& device) { device.require<Ledger>(); });
    if (checks != nullptr) Ledger::of(*this).start();
    startFeatures(*this);
  }
};

/// A device with neither extension. It is recorded so that vkclasp can say why nothing was validated.
struct IdleDevice final : Device {
  using Device::Device;

  void start(const VkDeviceCreateInfo& /*info*/) override {
    VkPhysicalDeviceProperties properties;
    instance.vk.GetPhysicalDeviceProperties(physicalDevice, &properties);
    static_cast<ValidatedInstance&>(instance).reporter().recordDevice(properties.deviceName, false, false);
  }
};

struct FeaturedInstance final : ValidatedInstance {
  using ValidatedInstance::ValidatedInstance;

  std::unique_ptr<Device> makeDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo& info) override {
    if (!enablesExtension(info, VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME) &&
        !enablesExtension(info, VK_NV_PARTITIONED_ACCELERATION_STRUCTURE_EXTENSION_NAME)) {
      return std::make_unique<IdleDevice>(*this, physical);
    }
    return std::make_unique<FeaturedDevice>(*this, physical, info);
  }
};

}  // namespace
}  // namespace validation

std::unique_ptr<Instance> makeInstance(const VkInstanceCreateInfo& info) {
  return std::make_unique<validation::FeaturedInstance>(info);
}

}  // namespace clasp
