// The partitioned extension's queries and descriptors, with nothing executed.
#include "support/program.h"
#include "tracing/scene_set.h"

namespace clasp::test {
namespace {

struct PartitionedOffer : testing::Test {
  Program program{{.simulator = {{"execute_builds", "false"}},
                   .device = {.clusterExtension = false, .partitioned = true},
                   .layers = {kSimulator, kKhronos}}};
};

TEST_F(PartitionedOffer, HasItsFeatureAndLimit) {
  VkPhysicalDevicePartitionedAccelerationStructureFeaturesNV feature = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PARTITIONED_ACCELERATION_STRUCTURE_FEATURES_NV};
  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &feature};
  vkGetPhysicalDeviceFeatures2(program.device.physical, &features);
  EXPECT_EQ(feature.partitionedAccelerationStructure, VK_TRUE);
  VkPhysicalDevicePartitionedAccelerationStructurePropertiesNV limit = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PARTITIONED_ACCELERATION_STRUCTURE_PROPERTIES_NV};
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limit};
  vkGetPhysicalDeviceProperties2(program.device.physical, &properties);
  EXPECT_EQ(limit.maxPartitionCount, (1U << 24) - 1);
  EXPECT_EQ(KIT_COMMAND(program.device, vkCmdBuildClusterAccelerationStructureIndirectNV), nullptr);
}

TEST_F(PartitionedOffer, SizesGrowWithEachCount) {
  using Input = VkPartitionedAccelerationStructureInstancesInputNV;
  const auto query = KIT_COMMAND(program.device, vkGetPartitionedAccelerationStructuresBuildSizesNV);
  for (const auto count : {&Input::instanceCount, &Input::partitionCount}) {
    Input input = {VK_STRUCTURE_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_INSTANCES_INPUT_NV};
    Sizes sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    for (const uint32_t value : {0U, 100U, 1U << 16, 1U << 22, 1U << 24, UINT32_MAX}) {
      const Sizes smaller = sizes;
      input.*count = value;
      query(program.device.handle, &input, &sizes);
      EXPECT_GT(sizes.accelerationStructureSize, smaller.accelerationStructureSize);
      EXPECT_GT(sizes.buildScratchSize, smaller.buildScratchSize);
    }
    query(program.device.handle, nullptr, &sizes);
    query(program.device.handle, &input, nullptr);
  }
  EXPECT_SILENT(program.take());
}

TEST_F(PartitionedOffer, KeepsDescriptorsOfNothingFromTheDriver) {
  constexpr VkDescriptorType kType = VK_DESCRIPTOR_TYPE_PARTITIONED_ACCELERATION_STRUCTURE_NV;
  const SceneSet set(program.device, kType);
  const VkDeviceAddress nowhere = 0x1000;
  const VkWriteDescriptorSetPartitionedAccelerationStructureNV addresses = {
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_PARTITIONED_ACCELERATION_STRUCTURE_NV, nullptr, 1, &nowhere};
  const std::array writes = {set.write(kType, &addresses), set.write(kType, nullptr)};
  vkUpdateDescriptorSets(program.device.handle, writes.size(), writes.data(), 0, nullptr);
  EXPECT_SILENT(program.take());
}

}  // namespace
}  // namespace clasp::test
