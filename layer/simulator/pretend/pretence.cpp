#include "simulator/pretend/pretence.h"

#include <mutex>
#include <print>
#include <set>

#include "base/run_notes.h"
#include "base/text.h"
#include "extensions.inc"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

constexpr std::string_view kDiscreteGpu = "discrete-gpu";

/// A program reads the list of extensions and gives up, or the loader refuses its device before any layer is asked.
/// So nobody learns what was missing, and vkclasp gets what cluster programs are known to insist on.
void noteLikelyWants(VkPhysicalDevice physical) {
  const auto& instance = SimulatorInstance::of(physical);
  if (os::environment(notes::kVariable).empty()) return;
  const auto note = [&](std::string_view name) {
    if (!std::ranges::contains(instance.settings.pretend, name)) notes::add(notes::kLacks, name);
  };
  for (const char* name : {VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME, VK_KHR_RAY_QUERY_EXTENSION_NAME,
                           VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME}) {
    if (instance.extensionRevision(physical, name) == 0) note(name);
  }
  VkPhysicalDeviceProperties properties;
  instance.vk.GetPhysicalDeviceProperties(physical, &properties);
  if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) note(kDiscreteGpu);
}

VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceProperties(VkPhysicalDevice physical,
                                                       VkPhysicalDeviceProperties* properties) {
  Instance::of(physical).vk.GetPhysicalDeviceProperties(physical, properties);
  pretendType(physical, *properties);
  // A program that wants a GPU may never get as far as the extensions.
  attempt([&] {
    if (SimulatorInstance::of(physical).offer(physical).clusters) noteLikelyWants(physical);
  });
}

/// The loader would abort the program, on finding that the driver lacks the command.
template <HookedName Name, typename Result, typename... Args>
VKAPI_ATTR Result VKAPI_CALL guardQuery(VkPhysicalDevice physical, Args... args) {
  std::vector<const Extension*> pretended;
  attempt([&] { pretended = pretendedExtensions(physical); });
  for (const Extension* extension : pretended) {
    if (!extension->adds(Name.text)) continue;
    refuse(*extension, Name.text);
    return refusal<Result>();
  }
  const Instance& instance = Instance::of(physical);
  using Query = Result(VKAPI_PTR*)(VkPhysicalDevice, Args...);
  return reinterpret_cast<Query>(instance.vk.GetInstanceProcAddr(instance.handle, Name.text))(physical, args...);
}

}  // namespace

void checkPretences(std::vector<std::string>& names, SettingReader& reader) {
  std::set<std::string> known;
  for (const std::string& name : names) {
    if (const Extension* extension = findExtension(name)) {
      known.emplace(extension->name);
    } else if (lowerCase(name) == kDiscreteGpu) {
      known.emplace(kDiscreteGpu);
    } else {
      reader.reject("pretend", name, "a device extension or discrete-gpu");
    }
  }
  // The simulator has these two in earnest.
  known.erase(VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME);
  known.erase(VK_EXT_DEVICE_FAULT_EXTENSION_NAME);
  names.assign(known.begin(), known.end());
}

std::vector<const Extension*> pretendedExtensions(VkPhysicalDevice physical) {
  const auto& instance = SimulatorInstance::of(physical);
  std::vector<const Extension*> pretended;
  if (instance.settings.pretend.empty() || !instance.offer(physical).clusters) return pretended;
  for (const std::string& name : instance.settings.pretend) {
    const Extension* extension = findExtension(name);
    if (extension != nullptr && instance.extensionRevision(physical, name) == 0) pretended.push_back(extension);
  }
  return pretended;
}

void pretendExtensions(VkPhysicalDevice physical, std::vector<VkExtensionProperties>& extensions) {
  if (SimulatorInstance::of(physical).offer(physical).clusters) noteLikelyWants(physical);
  for (const Extension* extension : pretendedExtensions(physical)) {
    extensions.push_back({.specVersion = extension->revision});
    extension->name.copy(extensions.back().extensionName, VK_MAX_EXTENSION_NAME_SIZE - 1);
  }
}

void pretendFeatures(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2& features) noexcept {
  attempt([&] {
    const std::vector<const Extension*> pretended = pretendedExtensions(physical);
    for (const auto& [extension, type, count] : featureStructures()) {
      if (!std::ranges::contains(pretended, extension, &Extension::number)) continue;
      auto* header = const_cast<VkBaseOutStructure*>(findInChain<VkBaseOutStructure>(features.pNext, type));
      if (header != nullptr) std::fill_n(reinterpret_cast<VkBool32*>(header + 1), count, VK_TRUE);
    }
  });
}

void pretendType(VkPhysicalDevice physical, VkPhysicalDeviceProperties& properties) noexcept {
  const auto& instance = SimulatorInstance::of(physical);
  if (std::ranges::contains(instance.settings.pretend, kDiscreteGpu) && instance.offer(physical).clusters) {
    properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  }
}

void dropPretences(VkPhysicalDevice physical, DeviceRequest& request) {
  for (const Extension* extension : pretendedExtensions(physical)) {
    request.removeExtension(extension->name, VK_STRUCTURE_TYPE_MAX_ENUM);
    for (const FeatureStructure& structure : featureStructures()) {
      if (structure.extension == extension->number) request.removeExtension(extension->name, structure.type);
    }
  }
}

void refuse(const Extension& extension, std::string_view use) noexcept {
  struct Said {
    std::mutex mutex;
    std::set<std::string> texts;
  };
  attempt([&] {
    static Immortal<Said> said;
    const std::string text = std::format("{} ({})", extension.name, use);
    const std::lock_guard lock(said->mutex);
    if (!said->texts.insert(text).second) return;
    notes::add(notes::kPretence, text);
    std::print(
        stderr,
        "{}: error: the program uses {}, but the driver lacks that extension, and `pretend` only advertises it.\n",
        kLayerName, text);
  });
}

HookTable pretenceHooks() {
#define CLASP_GUARD(name) CLASP_HOOK_AS(name, guardQuery<"vk" #name>),
  static const Hook hooks[] = {CLASP_HOOK(GetPhysicalDeviceProperties), CLASP_EXTENSION_QUERIES(CLASP_GUARD)};
#undef CLASP_GUARD
  return hooks;
}

}  // namespace clasp::simulator
