#pragma once

#include "support/builders.h"
#include "support/layer_settings.h"

namespace clasp::test {

/// A device with host checks only, whose every message is formatted and then discarded.
struct FuzzedDevice {
  static FuzzedDevice& get() {
    static FuzzedDevice* const device = (isolateEnvironment(), new FuzzedDevice);
    return *device;
  }

  LayerSettings settings{{{"device_checks", "false"}, {"enable_message_limit", "false"}},
                         {{"execute_builds", "false"}}};
  kit::Instance instance{{kValidation, kSimulator}, settings.chain()};
  kit::Messenger messenger{instance, [](auto /*severity*/, const auto& /*data*/) { return false; }};
  kit::Device device{instance, {}};
  Builders builders{device};
};

}  // namespace clasp::test
