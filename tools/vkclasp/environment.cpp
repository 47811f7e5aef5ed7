#include "environment.h"

#include <nlohmann/json.hpp>
#include <vulkan/vulkan_core.h>

#include <format>

#include "base/os/os.h"
#include "base/text.h"
#include "files.h"

namespace clasp::runner {
namespace {

constexpr const char* kValidation = "VK_LAYER_CLASP_cluster_validation";
constexpr const char* kSimulator = "VK_LAYER_CLASP_cluster_simulator";
constexpr const char* kKhronos = "VK_LAYER_KHRONOS_validation";
constexpr const char* kListener = "VK_LAYER_CLASP_vkclasp_listener";

std::vector<std::string> listIn(const std::string& variable) {
  return split(os::environment(variable), {&os::kPathListSeparator, 1});
}

void setList(const std::string& variable, const std::vector<std::string>& items) {
  os::setEnvironment(variable, join(items, {&os::kPathListSeparator, 1}));
}

void addToFilter(const std::string& variable, const std::vector<std::string>& layers) {
  std::vector<std::string> filters = split(os::environment(variable), ",");
  for (const std::string& layer : layers) {
    if (!std::ranges::contains(filters, layer)) filters.push_back(layer);
  }
  os::setEnvironment(variable, join(filters, ","));
}

/// A build tree has the same layout as an installation.
std::string installed(const std::filesystem::path& fromPrograms) {
  const auto path = (os::executablePath().parent_path() / fromPrograms).lexically_normal();
  if (!exists(path)) {
    throw std::runtime_error(std::format("{} is missing: vkclasp must stay in its installation", os::toUtf8(path)));
  }
  return os::toUtf8(path);
}

/// It lasts only for the run, so that vkconfig never offers a layer that is of no use alone.
std::string writeListenerManifest(const Run& run) {
  const nlohmann::json layer = {{"name", kListener},
                                {"type", "GLOBAL"},
                                {"library_path", installed(CLASP_LISTENER_FROM_PROGRAMS)},
                                {"api_version", std::format("1.4.{}", VK_HEADER_VERSION)},
                                {"implementation_version", "1"},
                                {"description", "Passes the findings of Khronos' layer to vkclasp"}};
  const std::filesystem::path path = run.folder / "listener.json";
  std::ofstream file = create(path);
  file << nlohmann::json{{"file_format_version", "1.2.0"}, {"layer", layer}};
  finish(file, os::toUtf8(path));
  return os::toUtf8(path);
}

void addManifests(LayerChoice choice, const Run& run) {
  const std::filesystem::path folder = CLASP_MANIFESTS_FROM_PROGRAMS;
  // Files are named one by one, in order, because old loaders stack layers in the order they find them.
  std::vector<std::string> paths = {installed(folder / "VkLayer_clasp_validation.json")};
  if (choice.simulate) paths.push_back(installed(folder / "VkLayer_clasp_simulator.json"));
  if (choice.khronos) paths.insert(paths.begin(), writeListenerManifest(run));
  for (const std::string& path : paths) {
    if (!path.contains(os::kPathListSeparator)) continue;
    throw std::runtime_error(
        std::format("the Vulkan loader cannot use a path with '{}' in it: {}", os::kPathListSeparator, path));
  }
  // VK_LAYER_PATH makes the loader ignore VK_ADD_LAYER_PATH.
  const char* variable = os::environment("VK_LAYER_PATH").empty() ? "VK_ADD_LAYER_PATH" : "VK_LAYER_PATH";
  paths.append_range(listIn(variable));
  setList(variable, paths);
}

}  // namespace

void enableLayers(LayerChoice choice, const Run& run) {
  // The user's layers stay on top, where they see the program's calls and not the checks that Clasp adds.
  std::vector<std::string> layers = listIn("VK_INSTANCE_LAYERS");
  std::erase(layers, kValidation);
  choice.simulate = std::erase(layers, kSimulator) != 0 || choice.simulate;
  if (choice.khronos) {
    std::erase(layers, kListener);
    layers.emplace(layers.begin(), kListener);
    if (!std::ranges::contains(layers, kKhronos)) layers.emplace_back(kKhronos);
  }
  std::vector<std::string> own = {kValidation};
  if (choice.simulate) own.emplace_back(kSimulator);
  layers.append_range(own);
  setList("VK_INSTANCE_LAYERS", layers);
  // A child that sets VK_INSTANCE_LAYERS or VK_LOADER_LAYERS_DISABLE for its own ends would otherwise drop out of the
  // run unseen. Where the user has disabled layers for the whole run, that stands, and the verdict says so.
  if (os::environment("VK_LOADER_LAYERS_DISABLE").empty()) addToFilter("VK_LOADER_LAYERS_ENABLE", own);
  addManifests(choice, run);

  os::setEnvironment("VK_CLASP_REPORT_FILE", run.report);
  os::setEnvironment(Run::kVariable,
                     std::format("{}{}\t{}\t", os::environment(Run::kVariable), run.report, os::toUtf8(run.folder)));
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
