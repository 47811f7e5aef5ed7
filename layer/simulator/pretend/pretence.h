// The setting `pretend`: what a physical device claims beyond what its driver has.
#pragma once

#include "simulator/objects/simulator_instance.h"
#include "simulator/pretend/extensions.h"

namespace clasp::simulator {

/// Rejects the names that mean nothing, and respells the others.
void checkPretences(std::vector<std::string>& names, SettingReader& reader);
/// Those of the setting that the driver lacks. None where the simulator steps aside.
std::vector<const Extension*> pretendedExtensions(VkPhysicalDevice physical);

/// These amend the driver's answers.
void pretendExtensions(VkPhysicalDevice physical, std::vector<VkExtensionProperties>& extensions);
void pretendFeatures(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2& features) noexcept;
void pretendType(VkPhysicalDevice physical, VkPhysicalDeviceProperties& properties) noexcept;
/// Keeps the pretended extensions from the driver.
void dropPretences(VkPhysicalDevice physical, DeviceRequest& request);

/// Says on standard error, and to vkclasp, that `use` needs more than a pretence.
void refuse(const Extension& extension, std::string_view use) noexcept;

/// What a refused command returns.
template <typename Result>
Result refusal() {
  if constexpr (std::is_same_v<Result, VkResult>) {
    return VK_ERROR_FEATURE_NOT_PRESENT;
  } else {
    return Result();
  }
}

HookTable pretenceHooks();

}  // namespace clasp::simulator
