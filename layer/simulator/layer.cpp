// Advertises the extensions on physical devices that lack them, and starts the features.
#include <algorithm>
#include <bit>
#include <format>
#include <print>

#include "simulator/pretend/pretence.h"
#include "simulator/queues/second_queue.h"
#include "vk/vulkan_util.h"

namespace clasp {
namespace simulator {

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a function's name.
#define CLASP_START(name)      \
  void name(SimulatedDevice&); \
  name(device)

/// A feature sees a call before those above it do.
// NOLINTNEXTLINE(misc-use-anonymous-namespace): the functions that it declares would be anonymous too.
static void startFeatures(SimulatedDevice& device) {
  CLASP_START(startAlignment);
  CLASP_START(startCluster);
  CLASP_START(startTopLevel);
  CLASP_START(startTrace);
  CLASP_START(startPartitioned);
  CLASP_START(startSpirv);
  CLASP_START(startLoss);
  CLASP_START(startMicromaps);
  CLASP_START(startPretend);
}

/// This one lies below the tracking too.
void startSplit(SimulatedDevice& device);

namespace {

struct FeaturedDevice final : SimulatedDevice {
  using SimulatedDevice::SimulatedDevice;
  void adjust(DeviceRequest& request) override {
    dropPretences(physicalDevice, request);
    foldQueues(physicalDevice, request);
    SimulatedDevice::adjust(request);
  }
  void start(const VkDeviceCreateInfo& info) override {
    startSplit(*this);
    SimulatedDevice::start(info);
    startFeatures(*this);
    startSecondQueue(*this, info);
  }
};

constexpr VkExtensionProperties kClusterExtension = {VK_NV_CLUSTER_ACCELERATION_STRUCTURE_EXTENSION_NAME, 4};
constexpr VkExtensionProperties kPartitionedExtension = {VK_NV_PARTITIONED_ACCELERATION_STRUCTURE_EXTENSION_NAME, 1};
constexpr VkExtensionProperties kFaultExtension = {VK_EXT_DEVICE_FAULT_EXTENSION_NAME, 2};

Settings readSettings(const VkInstanceCreateInfo& info) {
  SettingReader reader(kLayerName, kEnvironmentPrefix, info);
  Settings settings;
  settings.read(reader);
  const auto requirePowerOfTwo = [&](const char* key, uint32_t Settings::* alignment) {
    if (std::has_single_bit(settings.*alignment)) return;
    reader.reject(key, std::to_string(settings.*alignment), "a power of two");
    settings.*alignment = Settings().*alignment;
  };
  requirePowerOfTwo("cluster_alignment", &Settings::clusterAlignment);
  requirePowerOfTwo("template_alignment", &Settings::templateAlignment);
  requirePowerOfTwo("bottom_level_alignment", &Settings::bottomLevelAlignment);
  requirePowerOfTwo("scratch_alignment", &Settings::scratchAlignment);
  requirePowerOfTwo("template_bounds_alignment", &Settings::templateBoundsAlignment);
  requirePowerOfTwo("buffer_alignment", &Settings::bufferAlignment);
  checkPretences(settings.pretend, reader);
  for (const std::string& problem : reader.problems()) std::print(stderr, "{}: {}\n", kLayerName, problem);
  return settings;
}

class SimulatedInstance final : public SimulatorInstance {
 public:
  explicit SimulatedInstance(const VkInstanceCreateInfo& info) : SimulatorInstance(readSettings(info)) {}

  static SimulatedInstance& of(VkPhysicalDevice physical) {
    return static_cast<SimulatedInstance&>(Instance::of(physical));
  }

  Offer offer(VkPhysicalDevice physical) const noexcept override {
    Offer offered;
    attempt([&] {
      offered.clusters = extensionRevision(physical, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME) != 0 &&
                         extensionRevision(physical, kClusterExtension.extensionName) == 0;
      offered.partitioned = offered.clusters && extensionRevision(physical, kPartitionedExtension.extensionName) == 0;
      offered.deviceFault = offered.clusters && extensionRevision(physical, kFaultExtension.extensionName) == 0;
    });
    return offered;
  }

  Limits limits(void* chain) const {
    return {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_PROPERTIES_NV,
        .pNext = chain,
        .maxVerticesPerCluster = settings.maxVerticesPerCluster,
        .maxTrianglesPerCluster = settings.maxTrianglesPerCluster,
        .clusterScratchByteAlignment = settings.scratchAlignment,
        .clusterByteAlignment = settings.clusterAlignment,
        .clusterTemplateByteAlignment = settings.templateAlignment,
        .clusterBottomLevelByteAlignment = settings.bottomLevelAlignment,
        .clusterTemplateBoundsByteAlignment = settings.templateBoundsAlignment,
        .maxClusterGeometryIndex = settings.maxGeometryIndex,
    };
  }

  std::unique_ptr<Device> makeDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo& info) override {
    const Offer offered = offer(physical);
    const Offer enabled = {enablesExtension(info, kClusterExtension.extensionName),
                           offered.partitioned && enablesExtension(info, kPartitionedExtension.extensionName),
                           offered.deviceFault && enablesExtension(info, kFaultExtension.extensionName)};
    if (offered.clusters) {
      return std::make_unique<FeaturedDevice>(*this, physical, info, enabled, settings, limits(nullptr));
    }
    // The loader accepts any extension that the manifest lists, and then hides it from the driver.
    for (const auto& listed : {kClusterExtension, kPartitionedExtension, kFaultExtension}) {
      if (enablesExtension(info, listed.extensionName) && extensionRevision(physical, listed.extensionName) == 0) {
        throw VulkanError(VK_ERROR_EXTENSION_NOT_PRESENT);
      }
    }
    return std::make_unique<Device>(*this, physical);
  }
};

template <typename Structure>
Structure* findOutput(void* chain, VkStructureType type) {
  return const_cast<Structure*>(findInChain<Structure>(chain, type));
}

VKAPI_ATTR VkResult VKAPI_CALL EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char* layer,
                                                                  uint32_t* count, VkExtensionProperties* properties) {
  const auto& instance = SimulatedInstance::of(physical);
  const auto next = instance.vk.EnumerateDeviceExtensionProperties;
  if (layer != nullptr && std::string_view(layer) != kLayerName) return next(physical, layer, count, properties);
  std::vector<VkExtensionProperties> all;
  const bool listed = attempt([&] {
    if (layer == nullptr) all = enumerate<VkExtensionProperties>(next, physical, layer);
    const Offer offered = instance.offer(physical);
    if (offered.clusters) all.push_back(kClusterExtension);
    if (offered.partitioned) all.push_back(kPartitionedExtension);
    if (offered.deviceFault) all.push_back(kFaultExtension);
    pretendExtensions(physical, all);
  });
  if (!listed) return VK_ERROR_OUT_OF_HOST_MEMORY;
  const auto total = static_cast<uint32_t>(all.size());
  *count = properties == nullptr ? total : std::min(*count, total);
  if (properties != nullptr) std::copy_n(all.begin(), *count, properties);
  return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* features) {
  const auto& instance = SimulatedInstance::of(physical);
  instance.vk.GetPhysicalDeviceFeatures2(physical, features);
  pretendFeatures(physical, *features);
  auto* clusters = findOutput<VkPhysicalDeviceClusterAccelerationStructureFeaturesNV>(
      features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV);
  if (clusters != nullptr && instance.offer(physical).clusters) clusters->clusterAccelerationStructure = VK_TRUE;
  auto* partitioned = findOutput<VkPhysicalDevicePartitionedAccelerationStructureFeaturesNV>(
      features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PARTITIONED_ACCELERATION_STRUCTURE_FEATURES_NV);
  if (partitioned != nullptr && instance.offer(physical).partitioned) {
    partitioned->partitionedAccelerationStructure = VK_TRUE;
  }
  auto* fault = findOutput<VkPhysicalDeviceFaultFeaturesEXT>(features->pNext,
                                                             VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT);
  if (fault != nullptr && instance.offer(physical).deviceFault) {
    *fault = {fault->sType, fault->pNext, VK_TRUE, VK_FALSE};
  }
}

VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceProperties2(VkPhysicalDevice physical,
                                                        VkPhysicalDeviceProperties2* properties) {
  const auto& instance = SimulatedInstance::of(physical);
  instance.vk.GetPhysicalDeviceProperties2(physical, properties);
  pretendType(physical, properties->properties);
  auto* limits = findOutput<Limits>(properties->pNext,
                                    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_PROPERTIES_NV);
  if (limits != nullptr && instance.offer(physical).clusters) *limits = instance.limits(limits->pNext);
  auto* partitioned = findOutput<VkPhysicalDevicePartitionedAccelerationStructurePropertiesNV>(
      properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PARTITIONED_ACCELERATION_STRUCTURE_PROPERTIES_NV);
  constexpr uint32_t kMostPartitions = (1U << 24) - 1;
  if (partitioned != nullptr && instance.offer(physical).partitioned) partitioned->maxPartitionCount = kMostPartitions;
}

}  // namespace
}  // namespace simulator

std::unique_ptr<Instance> makeInstance(const VkInstanceCreateInfo& info) {
  using namespace simulator;
  static const Hook hooks[] = {
      CLASP_HOOK(EnumerateDeviceExtensionProperties),
      CLASP_HOOK(GetPhysicalDeviceFeatures2),
      CLASP_HOOK(GetPhysicalDeviceProperties2),
  };
  auto instance = std::make_unique<SimulatedInstance>(info);
  instance->hooks = {hooks, pretenceHooks()};
  instance->hooks.append_range(secondQueueHooks());
  return instance;
}

}  // namespace clasp
