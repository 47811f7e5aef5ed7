// Where the Vulkan loader finds layers that no variable names. Failures throw.
#pragma once

#include "base/os/os.h"

namespace clasp::os {

enum class LayerKind : uint8_t { kExplicit, kImplicit };

/// The loader then ignores the variables that name layer paths, and what is registered for this user alone.
bool isElevated();
/// On Linux, a manifest is registered by lying in this folder. Windows lists paths in the registry instead.
std::optional<std::filesystem::path> manifestFolder(LayerKind kind);
/// Those that this process may change: the user's, or the machine's if it is elevated.
std::vector<std::filesystem::path> registeredManifests(LayerKind kind);
void registerManifest(LayerKind kind, const std::filesystem::path& manifest);
void unregisterManifest(LayerKind kind, const std::filesystem::path& manifest);

}  // namespace clasp::os
