// What vkclasp and the layer behind its --frames agree on.
#pragma once

namespace clasp::frames {

inline constexpr const char* kLayerName = "VK_LAYER_CLASP_vkclasp_frames";
inline constexpr const char* kVariable = "VKCLASP_FRAMES";

}  // namespace clasp::frames
