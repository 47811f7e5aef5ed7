#include "validation/device/passes.h"

namespace clasp::validation {
namespace {

constexpr uint32_t kResolveCode[] = {
#include "spirv/clasp_validation/resolve.comp.inc"
};
constexpr uint32_t kTrianglesCode[] = {
#include "spirv/clasp_validation/triangles.comp.inc"
};
constexpr uint32_t kInstantiateCode[] = {
#include "spirv/clasp_validation/instantiate.comp.inc"
};
constexpr uint32_t kBottomLevelCode[] = {
#include "spirv/clasp_validation/bottom_level.comp.inc"
};
constexpr uint32_t kReferencesCode[] = {
#include "spirv/clasp_validation/references.comp.inc"
};
constexpr uint32_t kMovesCode[] = {
#include "spirv/clasp_validation/moves.comp.inc"
};
constexpr uint32_t kOutputsCode[] = {
#include "spirv/clasp_validation/outputs.comp.inc"
};
constexpr uint32_t kInstancesCode[] = {
#include "spirv/clasp_validation/instances.comp.inc"
};
constexpr uint32_t kTraceCode[] = {
#include "spirv/clasp_validation/trace.comp.inc"
};

}  // namespace

Pass pass(Shader shader, uint32_t variant) {
  static constexpr std::span<const uint32_t> kCode[] = {kResolveCode,     kTrianglesCode,  kInstantiateCode,
                                                        kBottomLevelCode, kReferencesCode, kMovesCode,
                                                        kOutputsCode,     kInstancesCode,  kTraceCode};
  return {kCode[static_cast<size_t>(shader)], variant};
}

}  // namespace clasp::validation
