#include "vk/loader.h"

#include <algorithm>
#include <mutex>

#include "vk/vulkan_util.h"

namespace clasp {
namespace {

struct LiveDevices {
  std::mutex mutex;
  std::vector<std::unique_ptr<Device>> list;
};
Immortal<LiveDevices> liveDevices;

const Hook* findHook(HookTable table, std::string_view name) {
  const bool hasSuffix = name.ends_with("KHR") || name.ends_with("EXT");
  const std::string_view core = hasSuffix ? name.substr(0, name.size() - 3) : name;
  const auto found = std::find_if(table.begin(), table.end(), [&](const Hook& hook) {
    return hook.name == name || (hook.name == core && !hook.provided);
  });
  return found != table.end() ? &*found : nullptr;
}

/// Asks the next layer first, so that a command that is unavailable stays so.
PFN_vkVoidFunction chooseFunction(std::span<const HookTable> tables, std::string_view name, PFN_vkVoidFunction next) {
  for (const HookTable table : tables) {
    const Hook* hook = findHook(table, name);
    if (hook != nullptr) return next != nullptr || hook->provided ? hook->function : nullptr;
  }
  return next;
}

template <typename Work>
VkResult resultOf(Work&& work) noexcept {
  try {
    work();
    return VK_SUCCESS;
  } catch (const VulkanError& error) {
    return error.result;
  } catch (const std::exception&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace

struct Lifetimes {
  static VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo* info,
                                                       const VkAllocationCallbacks* allocator, VkInstance* handle) {
    auto* link = findLoaderInfo<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
                                                           VK_LAYER_LINK_INFO);
    if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
    const PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    std::unique_ptr<Instance> instance;
    const VkResult result = resultOf([&] {
      instance = makeInstance(*info);
      const auto create = reinterpret_cast<PFN_vkCreateInstance>(next(VK_NULL_HANDLE, "vkCreateInstance"));
      throwIfFailed(create(info, allocator, handle));
      instance->handle = *handle;
      if (info->pApplicationInfo != nullptr) {
        instance->apiVersion = std::max(info->pApplicationInfo->apiVersion, VK_API_VERSION_1_0);
      }
      instance->vk.load(*handle, next, instance->apiVersion);
      Instance::known_->insert(dispatchKey(*handle), instance.get());
    });
    if (result == VK_SUCCESS) {
      std::ignore = instance.release();
    } else if (instance && instance->handle != VK_NULL_HANDLE) {
      instance->vk.DestroyInstance(instance->handle, allocator);
    }
    return result;
  }

  static VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance handle, const VkAllocationCallbacks* allocator) {
    if (handle == VK_NULL_HANDLE) return;
    const std::unique_ptr<Instance> instance(&Instance::of(handle));
    // A leaked device may still be executing, so the layer's objects on it are leaked too.
    while (auto leaked = withdraw([&](const Device& device) { return &device.instance == instance.get(); })) {
      leaked.release()->stop();
    }
    Instance::known_->erase(dispatchKey(handle));
    instance->vk.DestroyInstance(handle, allocator);
  }

  static VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                                     const VkAllocationCallbacks* allocator, VkDevice* handle) {
    constexpr VkStructureType kType = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    auto* link = findLoaderInfo<VkLayerDeviceCreateInfo>(info->pNext, kType, VK_LAYER_LINK_INFO);
    const auto* callback = findLoaderInfo<VkLayerDeviceCreateInfo>(info->pNext, kType, VK_LOADER_DATA_CALLBACK);
    if (link == nullptr || callback == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerDeviceLink next = *link->u.pLayerInfo;
    link->u.pLayerInfo = next.pNext;

    Instance& instance = Instance::of(physical);
    std::unique_ptr<Device> device;
    const VkResult result = resultOf([&] {
      device = instance.makeDevice(physical, *info);
      DeviceRequest request(*info);
      device->adjust(request);
      const auto create =
          reinterpret_cast<PFN_vkCreateDevice>(next.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
      throwIfFailed(create(physical, &request.info(), allocator, handle));
      device->handle = *handle;
      device->setLoaderData = callback->u.pfnSetDeviceLoaderData;
      device->vk.load(*handle, next.pfnNextGetDeviceProcAddr);
      Device::known_->insert(handleBits(*handle), device.get());
      Device::known_->insert(dispatchKey(*handle), device.get());
      device->start(*info);
      const std::lock_guard lock(liveDevices->mutex);
      liveDevices->list.push_back(std::move(device));
    });
    if (device && device->handle != VK_NULL_HANDLE) {
      forget(*device);
      destroy(std::move(device), allocator);
    }
    return result;
  }

  static VKAPI_ATTR void VKAPI_CALL DestroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator) {
    if (auto device = withdraw([&](const Device& live) { return live.handle == handle; })) {
      destroy(std::move(device), allocator);
    }
  }

  template <typename Predicate>
  static std::unique_ptr<Device> withdraw(Predicate matches) {
    const std::lock_guard lock(liveDevices->mutex);
    auto& list = liveDevices->list;
    const auto found = std::find_if(list.begin(), list.end(), [&](const auto& device) { return matches(*device); });
    if (found == list.end()) return nullptr;
    std::unique_ptr<Device> device = std::move(*found);
    list.erase(found);
    forget(*device);
    return device;
  }

  static void forget(const Device& device) {
    Device::known_->erase(dispatchKey(device.handle));
    Device::known_->erase(handleBits(device.handle));
  }

  /// The layer's own Vulkan objects go with its state, so the state goes first.
  static void destroy(std::unique_ptr<Device> device, const VkAllocationCallbacks* allocator) {
    const VkDevice handle = device->handle;
    const PFN_vkDestroyDevice next = device->vk.DestroyDevice;
    device->stop();
    device->dismantle();
    device.reset();
    next(handle, allocator);
  }
};

void Device::stop() noexcept {
  for (const auto& feature : features.newestFirst()) feature->stop();
}

void Device::intercept(HookTable hooks, DeviceDispatch& next) {
  for (const Hook& hook : hooks) {
    const size_t slot = DeviceDispatch::slotOf(hook.name).value();
    const PFN_vkVoidFunction front = hooked_.get(slot) != nullptr ? hooked_.get(slot) : vk.get(slot);
    next.set(slot, front);
    if (front != nullptr || hook.provided) hooked_.set(slot, hook.function);
  }
}

PFN_vkVoidFunction Device::functionFor(const char* name) const {
  const PFN_vkVoidFunction next = vk.GetDeviceProcAddr(handle, name);
  const std::optional<size_t> slot = DeviceDispatch::slotOf(name);
  if (!slot || hooked_.get(*slot) == nullptr) return next;
  // An alias that the next layer lacks stays unavailable.
  return next != nullptr || vk.get(*slot) == nullptr ? hooked_.get(*slot) : nullptr;
}

void Device::forEach(const std::function<void(Device&)>& visit) {
  const std::lock_guard lock(liveDevices->mutex);
  for (const auto& device : liveDevices->list) visit(*device);
}

void Device::forEachUnlessBusy(void (*visit)(Device&)) {
  const std::unique_lock lock(liveDevices->mutex, std::try_to_lock);
  if (!lock) return;
  for (const auto& device : liveDevices->list) visit(*device);
}

uint32_t Instance::extensionRevision(VkPhysicalDevice physical, std::string_view name) const {
  const char* const everyLayer = nullptr;
  for (const auto& offered :
       enumerate<VkExtensionProperties>(vk.EnumerateDeviceExtensionProperties, physical, everyLayer)) {
    if (offered.extensionName == name) return offered.specVersion;
  }
  return 0;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance instance, const char* name) {
  static const Hook lifetimeHooks[] = {
      CLASP_HOOK_AS(GetInstanceProcAddr, getInstanceProcAddr, true),
      CLASP_HOOK_AS(GetDeviceProcAddr, getDeviceProcAddr, true),
      CLASP_HOOK_AS(CreateInstance, Lifetimes::CreateInstance, true),
      CLASP_HOOK_AS(DestroyInstance, Lifetimes::DestroyInstance, true),
      CLASP_HOOK_AS(CreateDevice, Lifetimes::CreateDevice, true),
  };
  if (const Hook* hook = findHook(lifetimeHooks, name)) return hook->function;
  if (instance == VK_NULL_HANDLE) return nullptr;
  const Instance& state = Instance::of(instance);
  return chooseFunction(state.hooks, name, state.vk.GetInstanceProcAddr(instance, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getDeviceProcAddr(VkDevice device, const char* name) {
  static const Hook lifetimeHooks[] = {
      CLASP_HOOK_AS(GetDeviceProcAddr, getDeviceProcAddr, true),
      CLASP_HOOK_AS(DestroyDevice, Lifetimes::DestroyDevice, true),
  };
  if (const Hook* hook = findHook(lifetimeHooks, name)) return hook->function;
  return Device::of(device).functionFor(name);
}

}  // namespace clasp
