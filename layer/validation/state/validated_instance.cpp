#include "validation/state/validated_instance.h"

#include "validation/intercepts/intercepts.h"
#include "validation/state/validated_device.h"

namespace clasp {
namespace validation {
namespace {

/// A device without the extension. It is recorded so that vkclasp can say why nothing was validated.
class IdleDevice final : public Device {
 public:
  using Device::Device;

  void start(const VkDeviceCreateInfo& /*info*/) override {
    VkPhysicalDeviceProperties properties;
    instance.vk.GetPhysicalDeviceProperties(physicalDevice, &properties);
    static_cast<ValidatedInstance&>(instance).reporter().recordDevice(properties.deviceName, false, false);
  }
};

}  // namespace

ValidatedInstance::ValidatedInstance(const VkInstanceCreateInfo& info) {
  SettingReader reader(kLayerName, kEnvironmentPrefix, info);
  settings_.read(reader);
  reporter_ = std::make_unique<Reporter>(settings_, reader, info);
  // The loader fetches the debug utils commands of devices through vkGetInstanceProcAddr.
  hooks = {callbackHooks(), namingHooks()};
}

std::unique_ptr<Device> ValidatedInstance::makeDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo& info) {
  if (!enablesExtension(info, VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME)) {
    return std::make_unique<IdleDevice>(*this, physical);
  }
  return std::make_unique<ValidatedDevice>(*this, physical, info);
}

}  // namespace validation

std::unique_ptr<Instance> makeInstance(const VkInstanceCreateInfo& info) {
  return std::make_unique<validation::ValidatedInstance>(info);
}

}  // namespace clasp
