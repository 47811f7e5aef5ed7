#pragma once

#include <span>
#include <string_view>

#include "validation/engine/pipeline_traits.h"
#include "validation/report/finding.h"

namespace clasp::validation {

/// Applies the ClusterIDNV rules to a module that the call has at `path`, and returns its traits.
/// A malformed module is left to Khronos' layer.
ModuleTraits checkShader(std::span<const uint32_t> module, std::string_view path, Findings& findings);

}  // namespace clasp::validation
