#include "vk/dispatch.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <format>

namespace clasp {
namespace {

struct Spelling {
  const char* name;
  uint16_t slot;
};

/// Sorted, so a core name comes before its extensions' aliases.
constexpr Spelling kDeviceCommandNames[] = {CLASP_DEVICE_COMMAND_NAMES};

PFN_vkVoidFunction resolve(VkInstance instance, PFN_vkGetInstanceProcAddr next, const char* name, bool coreFirst) {
  if (std::isupper(std::string_view(name).back()) != 0) return next(instance, name);
  std::array<char, 128> alias{};
  std::format_to_n(alias.data(), alias.size() - 1, "{}KHR", name);
  const PFN_vkVoidFunction preferred = next(instance, coreFirst ? name : alias.data());
  return preferred != nullptr ? preferred : next(instance, coreFirst ? alias.data() : name);
}

}  // namespace

// An extension's name resolves only where it is enabled, whereas a core name may resolve beyond the program's version.

void InstanceDispatch::load(VkInstance instance, PFN_vkGetInstanceProcAddr next, uint32_t apiVersion) {
  GetInstanceProcAddr = next;
  // NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a member's name.
#define CLASP_LOAD(name) \
  name = reinterpret_cast<decltype(name)>(resolve(instance, next, "vk" #name, apiVersion >= VK_API_VERSION_1_1));
  CLASP_INSTANCE_COMMANDS(CLASP_LOAD)
#undef CLASP_LOAD
}

void DeviceDispatch::load(VkDevice device, PFN_vkGetDeviceProcAddr next) {
  for (const auto& [name, slot] : kDeviceCommandNames) {
    if (const PFN_vkVoidFunction function = next(device, name)) set(slot, function);
  }
  GetDeviceProcAddr = next;
}

std::optional<size_t> DeviceDispatch::slotOf(std::string_view name) {
  const auto nameOf = [](const Spelling& command) { return std::string_view(command.name); };
  const auto* found = std::ranges::lower_bound(kDeviceCommandNames, name, {}, nameOf);
  return found != std::end(kDeviceCommandNames) && found->name == name ? std::optional(found->slot) : std::nullopt;
}

PFN_vkVoidFunction DeviceDispatch::get(size_t slot) const {
  PFN_vkVoidFunction function = nullptr;
  std::memcpy(static_cast<void*>(&function), reinterpret_cast<const std::byte*>(this) + slot * sizeof function,
              sizeof function);
  return function;
}

void DeviceDispatch::set(size_t slot, PFN_vkVoidFunction function) {
  std::memcpy(reinterpret_cast<std::byte*>(this) + slot * sizeof function, static_cast<void*>(&function),
              sizeof function);
}

}  // namespace clasp
