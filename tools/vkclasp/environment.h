#pragma once

#include <string>
#include <vector>

#include "validation/report/report_format.h"

namespace clasp::runner {

struct LayerChoice {
  bool simulate = false;
  bool khronos = false;
};

/// Sets the variables that make the loader put the layers into every child process. Throws if a manifest is missing.
void enableLayers(LayerChoice choice, const Run& run);

/// What in the environment may have kept the layer from loading.
std::vector<std::string> obstaclesToLoading();

}  // namespace clasp::runner
