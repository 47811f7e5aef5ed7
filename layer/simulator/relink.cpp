// The simulator stands in for a driver, so it must lie below the validation layer, whatever order the loader chose.
//
// The loader links to the two functions at the end of this file. Where the validation layer is further down, they only
// pass calls on, and the simulator proper is spliced into the loader's list just below that layer.
#include <string_view>
#include <utility>

#include "base/os/os.h"
#include "vk/loader.h"
#include "vk/vulkan_util.h"

namespace clasp {
namespace {

// By dispatch key, and only where the simulator has moved. Every creation sets or erases its key.
Immortal<HandleMap<PFN_vkGetInstanceProcAddr>> nextForInstance;
Immortal<HandleMap<PFN_vkGetDeviceProcAddr>> nextForDevice;

/// The link that leads to the validation layer. Layers may crash on a name they don't know, so none is asked.
template <typename Link>
Link* linkToValidation(Link* link) {
  for (; link != nullptr && link->pNext != nullptr; link = link->pNext) {
    const auto* code = reinterpret_cast<const void*>(link->pfnNextGetInstanceProcAddr);
    if (os::isInLibrary(code, "VkLayer_clasp_validation")) return link;
  }
  return nullptr;
}

template <typename Info, typename Link>
bool findValidation(Info* chain, Link*& found) {
  return chain != nullptr && attempt([&] { found = linkToValidation(chain->u.pLayerInfo); });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                              VkInstance* handle) {
  auto* chain = findLoaderInfo<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
                                                          VK_LAYER_LINK_INFO);
  VkLayerInstanceLink* validation = nullptr;
  if (!findValidation(chain, validation)) return VK_ERROR_INITIALIZATION_FAILED;
  PFN_vkGetInstanceProcAddr next = getInstanceProcAddr;
  VkLayerInstanceLink spliced = {};
  if (validation != nullptr) {
    spliced = {validation->pNext, getInstanceProcAddr, validation->pNext->pfnNextGetPhysicalDeviceProcAddr};
    validation->pNext = &spliced;
    next = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
  }
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(next(VK_NULL_HANDLE, "vkCreateInstance"));
  const VkResult result = create(info, allocator, handle);
  if (validation != nullptr) validation->pNext = spliced.pNext;
  if (result != VK_SUCCESS) return result;
  nextForInstance->erase(dispatchKey(*handle));
  if (validation == nullptr || attempt([&] { nextForInstance->insert(dispatchKey(*handle), next); })) return result;
  reinterpret_cast<PFN_vkDestroyInstance>(next(*handle, "vkDestroyInstance"))(*handle, allocator);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                            const VkAllocationCallbacks* allocator, VkDevice* handle) {
  auto* chain = findLoaderInfo<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                                        VK_LAYER_LINK_INFO);
  VkLayerDeviceLink* validation = nullptr;
  if (!findValidation(chain, validation)) return VK_ERROR_INITIALIZATION_FAILED;
  VkLayerDeviceLink next = {nullptr, getInstanceProcAddr, getDeviceProcAddr};
  VkLayerDeviceLink spliced = next;
  if (validation != nullptr) {
    spliced.pNext = std::exchange(validation->pNext, &spliced);
    next = *chain->u.pLayerInfo;
    chain->u.pLayerInfo = next.pNext;
  }
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      next.pfnNextGetInstanceProcAddr(Instance::of(physical).handle, "vkCreateDevice"));
  const VkResult result = create(physical, info, allocator, handle);
  if (validation != nullptr) validation->pNext = spliced.pNext;
  if (result != VK_SUCCESS) return result;
  nextForDevice->erase(dispatchKey(*handle));
  const PFN_vkGetDeviceProcAddr lookUp = next.pfnNextGetDeviceProcAddr;
  if (validation == nullptr || attempt([&] { nextForDevice->insert(dispatchKey(*handle), lookUp); })) return result;
  reinterpret_cast<PFN_vkDestroyDevice>(lookUp(*handle, "vkDestroyDevice"))(*handle, allocator);
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

}  // namespace

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL frontInstanceProcAddr(VkInstance instance, const char* name) {
  static const Hook hooks[] = {
      CLASP_HOOK_AS(GetInstanceProcAddr, frontInstanceProcAddr),
      CLASP_HOOK_AS(GetDeviceProcAddr, frontDeviceProcAddr),
      CLASP_HOOK(CreateInstance),
      CLASP_HOOK(CreateDevice),
  };
  for (const Hook& hook : hooks) {
    if (hook.name == name) return hook.function;
  }
  const auto next = instance != VK_NULL_HANDLE ? nextForInstance->find(dispatchKey(instance)) : nullptr;
  return (next != nullptr ? next : getInstanceProcAddr)(instance, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL frontDeviceProcAddr(VkDevice device, const char* name) {
  if (std::string_view(name) == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(frontDeviceProcAddr);
  const auto next = device != VK_NULL_HANDLE ? nextForDevice->find(dispatchKey(device)) : nullptr;
  return (next != nullptr ? next : getDeviceProcAddr)(device, name);
}

}  // namespace clasp
