// A device under a stack of layers, for benchmarks and fuzzers. The simulator is always at the bottom, as the driver.
#pragma once

#include <array>

#include "kit/device.h"
#include "support/layer_settings.h"

namespace clasp::test {

struct Stack {
  const char* name;
  std::vector<const char*> layers;
  SettingValues settings;
};

/// Without a script, builds cost the driver nothing.
class Rig : kit::Pinned {
 public:
  explicit Rig(const Stack& stack, Script* script = nullptr, const kit::DeviceOptions& options = {})
      : settings_(stack.settings, {{"execute_builds", script != nullptr ? "true" : "false"}}, script),
        instance_(stack.layers, settings_.chain()),
        messenger_(instance_, complain, script != nullptr ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT : 0),
        device(instance_, options) {}

  /// Any message means that the benchmark is not timing fully checked, valid calls.
  static inline std::atomic<bool> spoilt = false;

 private:
  static bool complain(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                       const VkDebugUtilsMessengerCallbackDataEXT& data) {
    std::fprintf(stderr, "%s: %s\n", data.pMessageIdName, data.pMessage);
    spoilt = true;
    return false;
  }

  LayerSettings settings_;
  kit::Instance instance_;
  kit::Messenger messenger_;

 public:
  kit::Device device;
};

}  // namespace clasp::test
