#include "vk/dispatch.h"

#include <array>
#include <cctype>
#include <cstdio>
#include <string_view>

namespace clasp {
namespace {

using Suffixes = std::array<const char*, 3>;
constexpr Suffixes kCoreFirst = {"", "KHR", "EXT"};
// An extension's name resolves only where it is enabled, whereas a core name may resolve beyond the program's version.
constexpr Suffixes kExtensionFirst = {"KHR", "EXT", ""};

template <typename Handle, typename GetProcAddr>
PFN_vkVoidFunction resolve(Handle handle, GetProcAddr next, std::string_view name, const Suffixes& suffixes) {
  if (std::isupper(name.back()) != 0) return next(handle, name.data());
  for (const char* suffix : suffixes) {
    std::array<char, 128> alias{};
    std::snprintf(alias.data(), alias.size(), "%s%s", name.data(), suffix);
    if (const PFN_vkVoidFunction function = next(handle, alias.data())) return function;
  }
  return nullptr;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a member's name.
#define CLASP_LOAD(name) name = reinterpret_cast<decltype(name)>(resolve(handle, next, "vk" #name, suffixes));

void InstanceDispatch::load(VkInstance instance, PFN_vkGetInstanceProcAddr next, uint32_t apiVersion) {
  const VkInstance handle = instance;
  const Suffixes& suffixes = apiVersion >= VK_API_VERSION_1_1 ? kCoreFirst : kExtensionFirst;
  GetInstanceProcAddr = next;
  CLASP_INSTANCE_COMMANDS(CLASP_LOAD)
}

void DeviceDispatch::load(VkDevice device, PFN_vkGetDeviceProcAddr next) {
  const VkDevice handle = device;
  const Suffixes& suffixes = kExtensionFirst;
  GetDeviceProcAddr = next;
  CLASP_DEVICE_COMMANDS(CLASP_LOAD)
  CLASP_OPAQUE_COMMANDS(CLASP_LOAD)
}

#undef CLASP_LOAD

}  // namespace clasp
