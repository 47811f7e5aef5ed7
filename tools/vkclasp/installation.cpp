#include "installation.h"

#include <nlohmann/json.hpp>

#include <format>
#include <print>

#include "files.h"

namespace clasp::runner {
namespace {

namespace fs = std::filesystem;

constexpr Manifest kManifests[] = {Manifest::kValidation, Manifest::kSimulator, Manifest::kListener, Manifest::kFrames,
                                   Manifest::kImplicitValidation};

/// A build tree has the same layout as an installation.
fs::path placeOf(Manifest manifest) {
  // vkclasp's own layers lie apart, so that vkconfig does not offer what is of no use alone.
  constexpr const char* kFiles[] = {"vulkan/explicit_layer.d/VkLayer_clasp_validation.json",
                                    "vulkan/explicit_layer.d/VkLayer_clasp_simulator.json",
                                    "clasp/vkclasp_listener.json", "clasp/vkclasp_frames.json",
                                    "vulkan/implicit_layer.d/VkLayer_clasp_validation.json"};
  const fs::path data = os::executablePath().parent_path() / CLASP_DATA_FROM_PROGRAMS;
  return (data / kFiles[std::to_underlying(manifest)]).lexically_normal();
}

os::LayerKind kindOf(Manifest manifest) {
  return manifest == Manifest::kImplicitValidation ? os::LayerKind::kImplicit : os::LayerKind::kExplicit;
}

bool isSameFile(const fs::path& first, const fs::path& second) {
  std::error_code absent;
  return equivalent(first, second, absent);
}

bool deservesRegistering(Manifest manifest) {
  if (manifest == Manifest::kImplicitValidation) return exists(placeOf(manifest));
  return manifest == Manifest::kValidation || manifest == Manifest::kSimulator || os::isElevated();
}

}  // namespace

fs::path installed(Manifest manifest) {
  fs::path path = placeOf(manifest);
  if (exists(path)) return path;
  throw std::runtime_error(std::format("{} is missing: vkclasp must stay in its installation", os::toUtf8(path)));
}

fs::path copyInto(const fs::path& folder, Manifest manifest) {
  const fs::path original = installed(manifest);
  nlohmann::json content = nlohmann::json::parse(std::ifstream(original, std::ios::binary));
  nlohmann::json& library = content.at("layer").at("library_path");
  library = os::toUtf8((original.parent_path() / os::pathFromUtf8(library.get<std::string>())).lexically_normal());
  const std::string text = content.dump(2);
  create_directories(folder);
  fs::path path = folder / original.filename();
  std::ofstream file = create(path);
  file << text << '\n';
  finish(file, os::toUtf8(path));
  return path;
}

bool isRegistered(Manifest manifest) {
  return std::ranges::any_of(os::registeredManifests(kindOf(manifest)),
                             [&](const fs::path& path) { return isSameFile(path, placeOf(manifest)); });
}

void unregisterLayers() {
  for (const Manifest manifest : kManifests) {
    const os::LayerKind kind = kindOf(manifest);
    for (const fs::path& path : os::registeredManifests(kind)) {
      // An installation in ~/.local has its own manifests in the very folder.
      const bool original = os::manifestFolder(kind) && isSameFile(path, placeOf(manifest));
      if (path.filename() != placeOf(manifest).filename() || original) continue;
      os::unregisterManifest(kind, path);
      std::print("Unregistered {}\n", os::toUtf8(path));
    }
  }
}

void registerLayers() {
  std::ignore = installed(Manifest::kValidation);  // Before anything that works is removed.
  unregisterLayers();
  for (const Manifest manifest : kManifests) {
    if (!deservesRegistering(manifest)) continue;
    fs::path path = installed(manifest);
    const std::optional<fs::path> folder = os::manifestFolder(kindOf(manifest));
    if (folder && !isSameFile(*folder, path.parent_path())) path = copyInto(*folder, manifest);
    os::registerManifest(kindOf(manifest), path);
    std::print("Registered {}\n", os::toUtf8(path));
  }
}

}  // namespace clasp::runner
