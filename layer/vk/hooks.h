#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>
#include <vector>

namespace clasp {

/// A command that a layer intercepts. A name without a suffix also matches the KHR and EXT aliases.
struct Hook {
  std::string_view name;
  PFN_vkVoidFunction function;
  /// The layer implements the command, so it exists even though the next layer lacks it. It has no aliases.
  bool provided = false;
};

using HookTable = std::span<const Hook>;
/// Earlier tables win.
using HookTables = std::vector<HookTable>;

/// The cast checks the signature, and deduces the arguments of a hook template.
template <typename Command>
Hook makeHook(std::string_view name, Command function, bool provided = false) {
  return {name, reinterpret_cast<PFN_vkVoidFunction>(function), provided};
}

}  // namespace clasp

#define CLASP_HOOK_AS(name, ...) ::clasp::makeHook<PFN_vk##name>("vk" #name, __VA_ARGS__)
#define CLASP_HOOK(name) CLASP_HOOK_AS(name, name)
#define CLASP_PROVIDE(name) CLASP_HOOK_AS(name, name, true)
