#pragma once

#include "gpu/gpu_context.h"

namespace clasp::validation {

enum class Shader : uint8_t {
  kResolve,
  kTriangles,
  kInstantiate,
  kBottomLevel,
  kReferences,
  kMoves,
  kOutputs,
  kInstances,
  kTrace
};

Pass pass(Shader shader, uint32_t variant = 0);

}  // namespace clasp::validation
