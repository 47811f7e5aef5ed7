// The one symbol that a layer exports.
#include <vulkan/vk_layer.h>

#include "base/os/os.h"
#include "vk/loader.h"

#ifdef _WIN32
#ifdef _MSC_VER
// vk_layer.h declares the function without dllexport, which MSVC then refuses to add.
#pragma comment(linker, "/EXPORT:vkNegotiateLoaderLayerInterfaceVersion")
#define CLASP_EXPORT
#else
#define CLASP_EXPORT __declspec(dllexport)
#endif
#else
#define CLASP_EXPORT __attribute__((visibility("default")))
#endif

extern "C" CLASP_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  if (pVersionStruct->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
  clasp::os::pinLibrary();
  pVersionStruct->loaderLayerInterfaceVersion = 2;
#ifdef CLASP_HAS_FRONT
  pVersionStruct->pfnGetInstanceProcAddr = clasp::frontInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = clasp::frontDeviceProcAddr;
#else
  pVersionStruct->pfnGetInstanceProcAddr = clasp::getInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = clasp::getDeviceProcAddr;
#endif
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
