#include "simulator/cluster/vertex_formats.h"

namespace clasp::simulator {

VertexFormat describeVertices(uint32_t format) {
  switch (format) {
    case VK_FORMAT_R32G32_SFLOAT: return {2, 32, kFloating, 8};
    case VK_FORMAT_R32G32B32_SFLOAT: return {3, 32, kFloating, 12};
    case VK_FORMAT_R32G32B32A32_SFLOAT: return {3, 32, kFloating, 16};
    case VK_FORMAT_R16G16_SFLOAT: return {2, 16, kFloating, 4};
    case VK_FORMAT_R16G16B16_SFLOAT: return {3, 16, kFloating, 6};
    case VK_FORMAT_R16G16B16A16_SFLOAT: return {3, 16, kFloating, 8};
    case VK_FORMAT_R16G16_SNORM: return {2, 16, kSignedFraction, 4};
    case VK_FORMAT_R16G16B16_SNORM: return {3, 16, kSignedFraction, 6};
    case VK_FORMAT_R16G16B16A16_SNORM: return {3, 16, kSignedFraction, 8};
    case VK_FORMAT_R16G16_UNORM: return {2, 16, kFraction, 4};
    case VK_FORMAT_R16G16B16_UNORM: return {3, 16, kFraction, 6};
    case VK_FORMAT_R16G16B16A16_UNORM: return {3, 16, kFraction, 8};
    case VK_FORMAT_R8G8_SNORM: return {2, 8, kSignedFraction, 2};
    case VK_FORMAT_R8G8B8_SNORM: return {3, 8, kSignedFraction, 3};
    case VK_FORMAT_R8G8B8A8_SNORM: return {3, 8, kSignedFraction, 4};
    case VK_FORMAT_R8G8_UNORM: return {2, 8, kFraction, 2};
    case VK_FORMAT_R8G8B8_UNORM: return {3, 8, kFraction, 3};
    case VK_FORMAT_R8G8B8A8_UNORM: return {3, 8, kFraction, 4};
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32: return {3, 10, kFraction, 4};
    default: return {};
  }
}

}  // namespace clasp::simulator
