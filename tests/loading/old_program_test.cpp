// A Vulkan 1.1 program, which has only the extensions' names for commands, and gives features the oldest way.
#include "support/program.h"

namespace clasp::test {
namespace {

VkDevice createOldDevice(VkPhysicalDevice physical) {
  const char* const extensions[] = {"VK_KHR_acceleration_structure", "VK_KHR_buffer_device_address",
                                    "VK_KHR_deferred_host_operations", "VK_EXT_descriptor_indexing",
                                    "VK_NV_cluster_acceleration_structure"};
  // In read-only memory, so that a layer which edits them in place crashes.
  static constexpr VkPhysicalDeviceFeatures kCore = {};
  static constexpr VkPhysicalDeviceClusterAccelerationStructureFeaturesNV kClusters = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CLUSTER_ACCELERATION_STRUCTURE_FEATURES_NV, nullptr, VK_TRUE};
  static constexpr VkPhysicalDeviceAccelerationStructureFeaturesKHR kStructures = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
      const_cast<VkPhysicalDeviceClusterAccelerationStructureFeaturesNV*>(&kClusters), VK_TRUE};
  static constexpr VkPhysicalDeviceBufferDeviceAddressFeatures kAddresses = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
      const_cast<VkPhysicalDeviceAccelerationStructureFeaturesKHR*>(&kStructures), VK_TRUE};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   &kAddresses,
                                   0,
                                   1,
                                   &queue,
                                   0,
                                   nullptr,
                                   std::size(extensions),
                                   extensions,
                                   &kCore};
  VkDevice device = VK_NULL_HANDLE;
  kit::check(vkCreateDevice(physical, &info, nullptr, &device));
  return device;
}

TEST(OldProgram, GetsDeviceChecks) {
  Inbox inbox;
  LayerSettings settings({{"device_memory_budget", "8"}}, {});
  const kit::Instance instance({kValidation, kSimulator, kKhronos}, settings.chain(), VK_API_VERSION_1_1);
  const kit::Messenger messenger(instance, inbox.callback);
  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  vkEnumeratePhysicalDevices(instance.handle, &count, &physical);
  kit::Device device(physical, createOldDevice(physical));
  device.getBufferAddress = KIT_COMMAND(device, vkGetBufferDeviceAddressKHR);
  Builders builders(device);
  Operation& operation = builders.clusters();
  operation.record<ClusterRecord>(0).indexBuffer = kNowhere;
  EXPECT_EQ(builders.execute(operation).size(1), 384U);
  EXPECT_ONLY(inbox.take(), "indexBuffer-parameter");
}

}  // namespace
}  // namespace clasp::test
