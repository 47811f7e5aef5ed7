// The layers that a benchmark runs under. The simulator is always at the bottom, as the driver.
#pragma once

#include <array>

#include "kit/device.h"
#include "support/layer_settings.h"

namespace clasp::test {

struct Stack {
  const char* name;
  const char* layer;
  SettingValues settings;
};

inline const Stack kBare = {"none", nullptr};
inline const Stack kPeer = {"khronos", kKhronos};
inline const Stack kHostOnly = {"clasp_host", kValidation, {{"device_checks", "false"}}};
inline const Stack kDefaults = {"clasp", kValidation};

/// A message means that the benchmark is not timing valid calls.
class Rig : kit::Pinned {
 public:
  Rig(const Stack& stack, bool executesBuilds)
      : settings_(stack.settings, {{"execute_builds", executesBuilds ? "true" : "false"}}),
        instance_(stack.layer != nullptr ? std::vector{stack.layer, kSimulator} : std::vector{kSimulator},
                  settings_.chain()),
        messenger_(instance_, stop, stack.layer == kValidation ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT : 0),
        device(instance_, {}) {}

 private:
  static bool stop(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                   const VkDebugUtilsMessengerCallbackDataEXT& data) {
    std::fprintf(stderr, "%s: %s\n", data.pMessageIdName, data.pMessage);
    std::abort();
  }

  LayerSettings settings_;
  kit::Instance instance_;
  kit::Messenger messenger_;

 public:
  kit::Device device;
};

}  // namespace clasp::test
