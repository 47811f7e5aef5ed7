// clasp-demo: a headless program that uses cluster acceleration structures. It knows nothing of Clasp.
#include <CLI/CLI.hpp>

#include <format>
#include <print>

#include "faults.h"
#include "picture.h"

namespace {

bool printMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity, const VkDebugUtilsMessengerCallbackDataEXT& data) {
  const char* kind = severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT ? "Error" : "Warning";
  std::print("{}: [ {} ]\n{}\n\n", kind, data.pMessageIdName != nullptr ? data.pMessageIdName : "", data.pMessage);
  return false;
}

void render(const std::string& faultName, uint32_t frames, const std::string& picture) {
  const kit::Instance instance;
  const kit::Messenger messenger(instance, printMessage);
  const kit::Device device(instance, {});
  Scene scene(device);
  for (const Fault& fault : faults()) {
    if (fault.name == faultName) fault.make(scene);
  }
  scene.load();
  size_t hits = 0;
  for (uint32_t frame = 0; frame < frames; ++frame) hits += scene.renderFrame(static_cast<float>(frame) / 60);
  std::print("Rendered {} frames of {} clusters on {}; {} of {} rays hit a cluster.\n", frames, scene.clusterCount,
             device.properties.deviceName, hits, size_t{frames} * Scene::kImageSide * Scene::kImageSide);
  if (frames == 0 || picture.empty()) return;
  writePicture(picture, scene.image.as<int32_t>(), Scene::kImageSide);
  std::print("The last frame is in {}.\n", picture);
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> names;
  for (const Fault& fault : faults()) names.emplace_back(fault.name);
  CLI::App app("Animates and traces a mesh of clusters, correctly or with one mistake.");
  std::string faultName;
  uint32_t frames = 3;
  std::string picture = "clasp-demo.png";
  bool list = false;
  app.add_option("--fault", faultName, "Make this mistake")->check(CLI::IsMember(names).description("NAME"));
  app.add_flag("--list-faults", list, "List the mistakes");
  app.add_option("--frames", frames, "How many frames to render")->capture_default_str();
  app.add_option("--picture", picture, "Where to write the last frame, or \"\" for nowhere")->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  if (list) {
    for (const Fault& fault : faults()) std::print("{:<27}{}\n", fault.name, fault.description);
  } else {
    render(faultName, frames, picture);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "clasp-demo: %s\n", error.what());
  return 1;
}
