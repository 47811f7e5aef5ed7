#include "environment.h"

#include <format>

#include "base/os/os.h"
#include "base/text.h"

namespace clasp::runner {
namespace {

constexpr const char* kValidation = "VK_LAYER_CLASP_cluster_validation";
constexpr const char* kSimulator = "VK_LAYER_CLASP_cluster_simulator";
constexpr const char* kKhronos = "VK_LAYER_KHRONOS_validation";

std::vector<std::string> listIn(const std::string& variable) {
  return split(os::environment(variable), {&os::kPathListSeparator, 1});
}

void setList(const std::string& variable, const std::vector<std::string>& items) {
  os::setEnvironment(variable, join(items, {&os::kPathListSeparator, 1}));
}

/// A build tree has the same layout as an installation.
std::string manifestOf(const char* library) {
  const auto path = (os::executablePath().parent_path() / CLASP_MANIFESTS_FROM_PROGRAMS / library).lexically_normal();
  std::string text = os::toUtf8(path);
  if (!exists(path)) {
    throw std::runtime_error(std::format("{} is missing: vkclasp must stay in its installation", text));
  }
  if (text.find(os::kPathListSeparator) != std::string::npos) {
    throw std::runtime_error(
        std::format("the Vulkan loader cannot use a path with '{}' in it: {}", os::kPathListSeparator, text));
  }
  return text;
}

void addManifests(bool simulate) {
  // VK_LAYER_PATH makes the loader ignore VK_ADD_LAYER_PATH. Files are named one by one, in order, because
  // old loaders stack layers in the order they find them.
  const char* variable = os::environment("VK_LAYER_PATH").empty() ? "VK_ADD_LAYER_PATH" : "VK_LAYER_PATH";
  std::vector<std::string> paths = listIn(variable);
  if (simulate) paths.insert(paths.begin(), manifestOf("VkLayer_clasp_simulator.json"));
  paths.insert(paths.begin(), manifestOf("VkLayer_clasp_validation.json"));
  setList(variable, paths);
}

}  // namespace

void enableLayers(LayerChoice choice, const std::filesystem::path& report) {
  // The user's layers stay on top, where they see the program's calls and not the checks that Clasp adds.
  std::vector<std::string> layers = listIn("VK_INSTANCE_LAYERS");
  std::erase(layers, kValidation);
  const bool simulate = std::erase(layers, kSimulator) != 0 || choice.simulate;
  if (choice.khronos && std::count(layers.begin(), layers.end(), kKhronos) == 0) layers.emplace_back(kKhronos);
  layers.emplace_back(kValidation);
  if (simulate) layers.emplace_back(kSimulator);
  setList("VK_INSTANCE_LAYERS", layers);
  addManifests(simulate);
  os::setEnvironment("VK_CLASP_REPORT_FILE", os::toUtf8(report));
  // Khronos' GPU-assisted validation takes a cluster BLAS for an invalid one, and overwrites the instance.
  if (choice.khronos) os::setEnvironment("VK_KHRONOS_VALIDATION_GPUAV_ACCELERATION_STRUCTURES_BUILDS", "false");
}

std::vector<std::string> obstaclesToLoading() {
  std::vector<std::string> obstacles;
  if (const std::string disabled = os::environment("VK_LOADER_LAYERS_DISABLE"); !disabled.empty()) {
    obstacles.push_back(std::format("VK_LOADER_LAYERS_DISABLE is set to \"{}\"", disabled));
  }
  std::error_code absent;
  const auto settings =
      os::pathFromUtf8(os::environment("HOME")) / ".local/share/vulkan/loader_settings.d/vk_loader_settings.json";
  if (exists(settings, absent)) {
    obstacles.push_back(std::format("{} overrides the choice of layers (is vkconfig open?)", os::toUtf8(settings)));
  }
  return obstacles;
}

}  // namespace clasp::runner
