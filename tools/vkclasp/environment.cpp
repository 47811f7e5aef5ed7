#include "environment.h"

#include <format>

#include "base/os/os.h"
#include "base/text.h"
#include "frames/protocol.h"
#include "installation.h"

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

void requireRegistration(const std::vector<Manifest>& manifests) {
  if (!os::isElevated() || !os::environment("VKCLASP_TRUST_LAYER_PATH").empty()) return;
  if (std::ranges::all_of(manifests, isRegistered)) return;
  throw std::runtime_error(
      "this process is elevated, so the Vulkan loader takes layers only from the machine's registry, where this copy "
      "of Clasp is not listed. Run `vkclasp --register` once, elevated too, or run without elevation");
}

void addManifests(const LayerChoice& choice, const Run& run) {
  // Files are named one by one, in order, because old loaders stack layers in the order they find them.
  std::vector<Manifest> manifests;
  if (choice.frames != 0) manifests.push_back(Manifest::kFrames);
  if (choice.khronos) manifests.push_back(Manifest::kListener);
  manifests.push_back(Manifest::kValidation);
  if (choice.simulate) manifests.push_back(Manifest::kSimulator);

  std::vector<std::string> paths;
  for (const Manifest manifest : manifests) {
    std::string path = os::toUtf8(installed(manifest));
    if (path.contains(os::kPathListSeparator)) path = os::toUtf8(copyInto(run.folder, manifest));
    if (path.contains(os::kPathListSeparator)) {
      throw std::runtime_error(
          std::format("the Vulkan loader cannot use a path with '{}' in it: {}", os::kPathListSeparator, path));
    }
    paths.push_back(path);
  }
  requireRegistration(manifests);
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
  if (choice.frames != 0) {
    std::erase(layers, frames::kLayerName);
    layers.emplace(layers.begin(), frames::kLayerName);
    os::setEnvironment(frames::kVariable, std::to_string(choice.frames));
  }
  if (!choice.pretend.empty()) addToFilter("VK_CLASP_PRETEND", choice.pretend);
  if (!choice.dumpFolder.empty()) {
    const std::filesystem::path folder = absolute(os::pathFromUtf8(choice.dumpFolder));
    create_directories(folder);
    os::setEnvironment("VK_CLASP_DUMP_FOLDER", os::toUtf8(folder));
  }
  if (!choice.dumpBuilds.empty()) os::setEnvironment("VK_CLASP_DUMP_BUILDS", join(choice.dumpBuilds, ","));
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
