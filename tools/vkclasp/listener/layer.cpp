// The layer that vkclasp --khronos puts above Khronos' layer, to give it a messenger. It takes no part in devices.
#include <vulkan/vk_layer.h>

#include <utility>

#include "base/handle_map.h"
#include "listener.h"
#include "vk/chain.h"
#include "vk/vulkan_util.h"

namespace clasp::listener {
namespace {

struct Instance {
  template <typename Function>
  Function next(const char* name) const {
    return reinterpret_cast<Function>(getProcAddr(handle, name));
  }

  PFN_vkGetInstanceProcAddr getProcAddr;
  VkInstance handle = VK_NULL_HANDLE;
  /// Empty if Khronos' layer is not below this one.
  std::optional<Listener> listener;
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  /// The program chained a callback to vkCreateInstance, which is in force there and in vkDestroyInstance.
  bool chainsCallback = false;
};

HandleMap<Instance*>& instances() {
  static Immortal<HandleMap<Instance*>> map;
  return map.value;
}

uint64_t keyOf(VkInstance handle) { return *reinterpret_cast<const uintptr_t*>(handle); }

VkLayerInstanceCreateInfo* findLink(const void* chain) {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO;
  const auto* info = findInChain<VkLayerInstanceCreateInfo>(chain, kType);
  while (info != nullptr && info->function != VK_LAYER_LINK_INFO) {
    info = findInChain<VkLayerInstanceCreateInfo>(info->pNext, kType);
  }
  return const_cast<VkLayerInstanceCreateInfo*>(info);  // The loader expects each layer to advance its link.
}

bool leadsToKhronos(const VkLayerInstanceLink* link) {
  for (; link != nullptr; link = link->pNext) {
    const auto* code = reinterpret_cast<const void*>(link->pfnNextGetInstanceProcAddr);
    if (os::isInLibrary(code, "VkLayer_khronos_validation")) return true;
  }
  return false;
}

VkResult createListening(Instance& instance, VkInstanceCreateInfo info, const VkAllocationCallbacks* allocator,
                         VkInstance* handle) {
  Listener& listener = instance.listener.emplace(info);
  instance.chainsCallback =
      findInChain<void>(info.pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT) != nullptr ||
      findInChain<void>(info.pNext, VK_STRUCTURE_TYPE_DEBUG_REPORT_CALLBACK_CREATE_INFO_EXT) != nullptr;
  std::vector<const char*> extensions(info.ppEnabledExtensionNames,
                                      info.ppEnabledExtensionNames + info.enabledExtensionCount);
  if (!std::ranges::contains(extensions, std::string_view(VK_EXT_DEBUG_UTILS_EXTENSION_NAME))) {
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  }
  const VkDebugUtilsMessengerCreateInfoEXT chained = listener.messengerInfo(info.pNext);
  info.pNext = &chained;
  info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();

  listener.programCallbacks = instance.chainsCallback ? 1 : 0;
  const VkResult result = instance.next<PFN_vkCreateInstance>("vkCreateInstance")(&info, allocator, handle);
  listener.programCallbacks = 0;
  if (result != VK_SUCCESS) return result;
  instance.handle = *handle;
  const VkDebugUtilsMessengerCreateInfoEXT lasting = listener.messengerInfo();
  const auto create = instance.next<PFN_vkCreateDebugUtilsMessengerEXT>("vkCreateDebugUtilsMessengerEXT");
  if (create != nullptr && create(*handle, &lasting, nullptr, &instance.messenger) == VK_SUCCESS) listener.confirm();
  return result;
}

void destroy(Instance& instance, const VkAllocationCallbacks* allocator) {
  if (instance.messenger != VK_NULL_HANDLE) {
    instance.next<PFN_vkDestroyDebugUtilsMessengerEXT>("vkDestroyDebugUtilsMessengerEXT")(instance.handle,
                                                                                          instance.messenger, nullptr);
  }
  if (instance.listener && instance.chainsCallback) ++instance.listener->programCallbacks;
  instance.next<PFN_vkDestroyInstance>("vkDestroyInstance")(instance.handle, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                              VkInstance* handle) {
  VkLayerInstanceCreateInfo* loader = findLink(info->pNext);
  if (loader == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerInstanceLink* link = std::exchange(loader->u.pLayerInfo, loader->u.pLayerInfo->pNext);

  std::unique_ptr<Instance> instance;
  VkResult result = VK_SUCCESS;
  const bool completed = attempt([&] {
    instance = std::make_unique<Instance>(link->pfnNextGetInstanceProcAddr);
    result = leadsToKhronos(link) ? createListening(*instance, *info, allocator, handle)
                                  : instance->next<PFN_vkCreateInstance>("vkCreateInstance")(info, allocator, handle);
    if (result != VK_SUCCESS) return;
    instance->handle = *handle;
    instances().insert(keyOf(*handle), instance.get());
    std::ignore = instance.release();
  });
  if (instance && instance->handle != VK_NULL_HANDLE) destroy(*instance, allocator);
  return completed ? result : VK_ERROR_INITIALIZATION_FAILED;
}

VKAPI_ATTR void VKAPI_CALL destroyInstance(VkInstance handle, const VkAllocationCallbacks* allocator) {
  const std::unique_ptr<Instance> instance(instances().find(keyOf(handle)));
  instances().erase(keyOf(handle));
  destroy(*instance, allocator);
}

template <const char* Name, typename Info, typename Callback>
VKAPI_ATTR VkResult VKAPI_CALL createCallback(VkInstance handle, const Info* info,
                                              const VkAllocationCallbacks* allocator, Callback* callback) {
  Instance& instance = *instances().find(keyOf(handle));
  using Create = decltype(&createCallback<Name, Info, Callback>);
  const VkResult result = instance.next<Create>(Name)(handle, info, allocator, callback);
  if (result == VK_SUCCESS && instance.listener) ++instance.listener->programCallbacks;
  return result;
}

template <const char* Name, typename Callback>
VKAPI_ATTR void VKAPI_CALL destroyCallback(VkInstance handle, Callback callback,
                                           const VkAllocationCallbacks* allocator) {
  Instance& instance = *instances().find(keyOf(handle));
  instance.next<decltype(&destroyCallback<Name, Callback>)>(Name)(handle, callback, allocator);
  if (callback != VK_NULL_HANDLE && instance.listener) --instance.listener->programCallbacks;
}

constexpr char kCreateMessenger[] = "vkCreateDebugUtilsMessengerEXT";
constexpr char kDestroyMessenger[] = "vkDestroyDebugUtilsMessengerEXT";
constexpr char kCreateLegacy[] = "vkCreateDebugReportCallbackEXT";
constexpr char kDestroyLegacy[] = "vkDestroyDebugReportCallbackEXT";

template <typename Function>
PFN_vkVoidFunction erased(std::type_identity_t<Function> function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance handle, const char* command) {
  const std::string_view name = command;
  if (name == "vkGetInstanceProcAddr") return erased<PFN_vkGetInstanceProcAddr>(getInstanceProcAddr);
  if (name == "vkCreateInstance") return erased<PFN_vkCreateInstance>(createInstance);
  if (name == "vkDestroyInstance") return erased<PFN_vkDestroyInstance>(destroyInstance);
  if (handle == VK_NULL_HANDLE) return nullptr;
  const Instance& instance = *instances().find(keyOf(handle));
  const PFN_vkVoidFunction next = instance.getProcAddr(handle, command);
  if (next == nullptr || !instance.listener) return next;
  if (name == kCreateMessenger) return erased<PFN_vkCreateDebugUtilsMessengerEXT>(createCallback<kCreateMessenger>);
  if (name == kDestroyMessenger) return erased<PFN_vkDestroyDebugUtilsMessengerEXT>(destroyCallback<kDestroyMessenger>);
  if (name == kCreateLegacy) return erased<PFN_vkCreateDebugReportCallbackEXT>(createCallback<kCreateLegacy>);
  if (name == kDestroyLegacy) return erased<PFN_vkDestroyDebugReportCallbackEXT>(destroyCallback<kDestroyLegacy>);
  return next;
}

}  // namespace
}  // namespace clasp::listener

#if defined(_MSC_VER)
// vk_layer.h declares the function without dllexport, which MSVC then refuses to add.
#pragma comment(linker, "/EXPORT:vkNegotiateLoaderLayerInterfaceVersion")
#define CLASP_EXPORT
#elif defined(_WIN32)
#define CLASP_EXPORT __declspec(dllexport)
#else
#define CLASP_EXPORT __attribute__((visibility("default")))
#endif

extern "C" CLASP_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  if (pVersionStruct->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
  clasp::os::pinLibrary();
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = clasp::listener::getInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = nullptr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
