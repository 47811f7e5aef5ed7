// Vulkan's folders under the user's home.
#include "base/os/manifests.h"

namespace clasp::os {
namespace {

std::filesystem::path vulkanFolder() {
  const std::filesystem::path data = environment("XDG_DATA_HOME");
  return (data.empty() ? std::filesystem::path(environment("HOME") + "/.local/share") : data) / "vulkan";
}

std::filesystem::path layerFolder(LayerKind kind) {
  if (environment("XDG_DATA_HOME").empty() && environment("HOME").empty()) {
    throw std::runtime_error("neither HOME nor XDG_DATA_HOME is set");
  }
  return vulkanFolder() / (kind == LayerKind::kExplicit ? "explicit_layer.d" : "implicit_layer.d");
}

}  // namespace

bool isElevated() { return false; }  // Only a set-user-ID program is, and root is not.

std::filesystem::path vkconfigSettingsFile() {
  const std::filesystem::path path = vulkanFolder() / "settings.d/vk_layer_settings.txt";
  std::error_code absent;
  return is_regular_file(path, absent) ? path : std::filesystem::path();
}

std::optional<std::filesystem::path> manifestFolder(LayerKind kind) { return layerFolder(kind); }

std::vector<std::filesystem::path> registeredManifests(LayerKind kind) {
  std::error_code absent;
  return {std::filesystem::directory_iterator(layerFolder(kind), absent), {}};
}

void registerManifest(LayerKind /*kind*/, const std::filesystem::path& /*manifest*/) {}

void unregisterManifest(LayerKind /*kind*/, const std::filesystem::path& manifest) { remove(manifest); }

}  // namespace clasp::os
