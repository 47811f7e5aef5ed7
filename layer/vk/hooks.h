#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace clasp {

/// A command that a layer intercepts, under this name and its aliases.
struct Hook {
  std::string_view name;
  PFN_vkVoidFunction function;
  /// The layer implements the command, so it exists even though the next layer lacks it.
  bool provided = false;
};

using HookTable = std::span<const Hook>;

/// The cast checks the signature, and deduces the arguments of a hook template.
template <typename Command>
Hook makeHook(std::string_view name, Command function, bool provided = false) {
  return {name, reinterpret_cast<PFN_vkVoidFunction>(function), provided};
}

/// A command's name as a template argument, so that one hook template can say which command it is.
template <size_t Length>
struct HookedName {
  constexpr HookedName(const char (&name)[Length]) { std::copy_n(name, Length, text); }
  char text[Length]{};
};

}  // namespace clasp

#define CLASP_HOOK_AS(name, ...) ::clasp::makeHook<PFN_vk##name>("vk" #name, __VA_ARGS__)
#define CLASP_HOOK(name) CLASP_HOOK_AS(name, name)
#define CLASP_PROVIDE(name) CLASP_HOOK_AS(name, name, true)
// NOLINTNEXTLINE(bugprone-macro-parentheses): `hook` is a template's name.
#define CLASP_NAMED_HOOK(name, hook) CLASP_HOOK_AS(name, hook<&DeviceDispatch::name, "vk" #name>)
