#include "kit/device.h"

#include <algorithm>
#include <cstring>

namespace kit {
namespace {

constexpr const char* kClusters = VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME;
constexpr const char* kPartitioned = VK_NV_PARTITIONED_ACCELERATION_STRUCTURE_EXTENSION_NAME;

const char* rarestExtension(const DeviceOptions& options) {
  if (options.partitioned) return kPartitioned;
  return options.clusterExtension ? kClusters : VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME;
}

VkPhysicalDevice choosePhysicalDevice(const Instance& instance, const char* extension) {
  uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance.handle, &count, nullptr));
  std::vector<VkPhysicalDevice> devices(count);
  check(vkEnumeratePhysicalDevices(instance.handle, &count, devices.data()));
  for (const VkPhysicalDevice physical : devices) {
    if (offers(physical, extension)) return physical;
  }
  throw std::runtime_error(std::string("no device offers ") + extension +
                           "; without an RTX card, use vkclasp --simulate");
}

VKAPI_ATTR VkBool32 VKAPI_CALL forward(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                       VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                       const VkDebugUtilsMessengerCallbackDataEXT* data, void* callback) {
  return (*static_cast<Messenger::Callback*>(callback))(severity, *data) ? VK_TRUE : VK_FALSE;
}

}  // namespace

bool offers(VkPhysicalDevice physical, const char* extension) {
  uint32_t count = 0;
  check(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr));
  std::vector<VkExtensionProperties> offered(count);
  check(vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, offered.data()));
  return std::any_of(offered.begin(), offered.end(),
                     [&](const auto& e) { return std::strcmp(e.extensionName, extension) == 0; });
}

Instance::Instance(const std::vector<const char*>& layers, const void* chain, uint32_t version,
                   std::vector<const char*> extensions) {
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = version};
  extensions.insert(extensions.end(), {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_DEBUG_REPORT_EXTENSION_NAME});
  const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     chain,
                                     0,
                                     &application,
                                     static_cast<uint32_t>(layers.size()),
                                     layers.data(),
                                     static_cast<uint32_t>(extensions.size()),
                                     extensions.data()};
  check(vkCreateInstance(&info, nullptr, &handle));
}

VkDebugUtilsMessengerCreateInfoEXT Messenger::describe(Callback& callback, VkDebugUtilsMessageSeverityFlagsEXT also) {
  return {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity =
          VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT | also,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = forward,
      .pUserData = &callback,
  };
}

Messenger::Messenger(const Instance& instance, Callback callback, VkDebugUtilsMessageSeverityFlagsEXT also)
    : instance_(instance), callback_(std::move(callback)) {
  const VkDebugUtilsMessengerCreateInfoEXT info = describe(callback_, also);
  check(KIT_INSTANCE_COMMAND(instance, vkCreateDebugUtilsMessengerEXT)(instance.handle, &info, nullptr, &handle_));
}

Messenger::~Messenger() {
  KIT_INSTANCE_COMMAND(instance_, vkDestroyDebugUtilsMessengerEXT)(instance_.handle, handle_, nullptr);
}

Device::Device(const Instance& instance, const DeviceOptions& options)
    : physical(choosePhysicalDevice(instance, rarestExtension(options))) {
  rayLimits = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
  limits = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_PROPERTIES_NV, &rayLimits};
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits};
  vkGetPhysicalDeviceProperties2(physical, &all);
  properties = all.properties;

  VkPhysicalDeviceVulkan12Features core12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, options.features};
  core12.bufferDeviceAddress = core12.timelineSemaphore = core12.scalarBlockLayout = VK_TRUE;
  core12.vulkanMemoryModel = options.memoryModel ? VK_TRUE : VK_FALSE;
  VkPhysicalDeviceVulkan13Features core13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &core12};
  core13.synchronization2 = core13.dynamicRendering = VK_TRUE;
  VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &core13, VK_TRUE};
  VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &structures, VK_TRUE};
  rays.rayTracingPipelineTraceRaysIndirect = VK_TRUE;
  VkPhysicalDeviceClusterAccelerationStructureFeaturesNV clusters = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV, &rays,
      options.clusterFeature ? VK_TRUE : VK_FALSE};
  VkPhysicalDevicePartitionedAccelerationStructureFeaturesNV partitioned = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PARTITIONED_ACCELERATION_STRUCTURE_FEATURES_NV,
      options.clusterExtension ? static_cast<void*>(&clusters) : &rays, VK_TRUE};
  const VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                              options.partitioned ? &partitioned : partitioned.pNext,
                                              options.coreFeatures};

  std::vector<const char*> extensions = options.extensions;
  extensions.insert(extensions.end(),
                    {VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
                     VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME});
  if (options.clusterExtension) extensions.push_back(kClusters);
  if (options.partitioned) extensions.push_back(kPartitioned);

  // Every driver with ray tracing lists its general-purpose queue family first.
  uint32_t families = 1;
  VkQueueFamilyProperties family;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &families, &family);
  queues.resize(std::min(family.queueCount, 2U));
  const float priorities[] = {1, 1};
  const VkDeviceQueueCreateInfo queueInfo = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr,   0, 0,
                                             static_cast<uint32_t>(queues.size()),       priorities};
  const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queueInfo,
      .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data(),
  };
  check(vkCreateDevice(physical, &info, nullptr, &handle));
  for (uint32_t i = 0; i < queues.size(); ++i) vkGetDeviceQueue(handle, 0, i, &queues[i]);
}

void Device::name(VkObjectType type, const void* object, const char* text) const {
  const VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, type,
                                              reinterpret_cast<uintptr_t>(object), text};
  check(KIT_COMMAND(*this, vkSetDebugUtilsObjectNameEXT)(handle, &info));
}

}  // namespace kit
