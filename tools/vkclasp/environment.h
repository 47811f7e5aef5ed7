#pragma once

#include <string>
#include <vector>

#include "validation/report/report_format.h"

namespace clasp::runner {

struct LayerChoice {
  bool simulate = false;
  bool khronos = false;
  /// 0 lets the program run to its end.
  uint32_t frames = 0;
  std::vector<std::string> pretend;
  std::string dumpFolder;
  std::vector<std::string> dumpBuilds;
};

/// Sets the variables that make the loader put the layers into every child process. Throws if they could not load.
void enableLayers(LayerChoice choice, const Run& run);

/// What in the environment may have kept the layer from loading.
std::vector<std::string> obstaclesToLoading();

}  // namespace clasp::runner
