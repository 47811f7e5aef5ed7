// The setting `pretend`. Khronos' layer below would object to anything of a pretended extension that got through.
#include "base/spirv.h"
#include "support/program.h"
#include "support/shaders.h"

namespace clasp::test {
namespace {

constexpr const char* kRate = VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME;

class Pretend : public testing::Test {
 protected:
  void SetUp() override {
    const kit::Instance plain;
    if (kit::offers(kit::Device(plain, {.clusterExtension = false}).physical, kRate)) GTEST_SKIP() << "It is real";
  }

  static void expectRefusal(const std::string& use, const std::function<void()>& work) {
    testing::internal::CaptureStderr();
    work();
    const std::string said = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(said.contains(std::format("error: the program uses {} ({})", kRate, use))) << said;
  }

  VkPhysicalDeviceFragmentShadingRateFeaturesKHR features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR, nullptr, VK_TRUE};
  Program program{{.simulator = {{"pretend", "vk_khr_fragment_shading_rate, Discrete-GPU, VK_KHR_swapchain"}},
                   .device = {.extensions = {kRate}, .features = &features},
                   .layers = {kValidation, kSimulator, kKhronos}}};
  const kit::Device& device = program.device;
};

TEST_F(Pretend, AdvertisesAndBuildsAsBefore) {
  EXPECT_TRUE(kit::offers(device.physical, kRate));
  VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features};
  vkGetPhysicalDeviceFeatures2(device.physical, &all);
  EXPECT_EQ(features.attachmentFragmentShadingRate, VK_TRUE);
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device.physical, &properties);
  EXPECT_EQ(properties.deviceType, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
  EXPECT_EQ(device.properties.deviceType, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);

  const Operation& operation = program.clusters();
  EXPECT_SILENT(program.run(operation));
  operation.record<ClusterRecord>(1).indexType = 0;
  EXPECT_ONLY(program.resubmit(), "10491");
}

TEST_F(Pretend, RefusesCommands) {
  expectRefusal("vkCmdSetFragmentShadingRateKHR", [&] {
    const VkExtent2D size = {1, 1};
    const VkFragmentShadingRateCombinerOpKHR combiners[2] = {};
    EXPECT_SILENT(program.run(
        [&] { KIT_COMMAND(device, vkCmdSetFragmentShadingRateKHR)(program.commands.handle, &size, combiners); }));
  });
  expectRefusal("vkGetPhysicalDeviceFragmentShadingRatesKHR", [&] {
    uint32_t count = 0;
    const auto query = KIT_INSTANCE_COMMAND(program.instance, vkGetPhysicalDeviceFragmentShadingRatesKHR);
    EXPECT_EQ(query(device.physical, &count, nullptr), VK_ERROR_FEATURE_NOT_PRESENT);
  });
}

TEST_F(Pretend, RefusesShaders) {
  std::vector<uint32_t> code(kPokeShader.begin(), kPokeShader.end());
  std::array<uint32_t, 9> extension = {9 << spv::WordCountShift | std::to_underlying(spv::Op::OpExtension)};
  std::string_view("SPV_KHR_fragment_shading_rate").copy(reinterpret_cast<char*>(&extension[1]), 32);
  code.insert_range(code.begin() + spirv::kHeaderWords, extension);
  expectRefusal("SPV_KHR_fragment_shading_rate", [&] { EXPECT_THROW(kit::ShaderModule(device, code), kit::Error); });
  EXPECT_SILENT(program.take());
}

TEST_F(Pretend, RefusesStructuresAndDynamicStates) {
  const auto expectNoPipeline = [&](const VkGraphicsPipelineCreateInfo& info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    EXPECT_EQ(vkCreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
              VK_ERROR_FEATURE_NOT_PRESENT);
  };
  const VkPipelineFragmentShadingRateStateCreateInfoKHR state = {
      VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR};
  expectRefusal("VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR",
                [&] { expectNoPipeline({VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &state}); });
  const VkDynamicState rate = VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR;
  const VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1,
                                                    &rate};
  expectRefusal("a dynamic state", [&] {
    expectNoPipeline({.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, .pDynamicState = &dynamic});
  });
  EXPECT_SILENT(program.take());
}

TEST(PretendSetting, NamesAMisspeltExtension) {
  testing::internal::CaptureStderr();
  const Host host({.simulator = {{"pretend", "VK_KHR_ray_queries"}}, .layers = {kSimulator}});
  EXPECT_TRUE(testing::internal::GetCapturedStderr().contains("pretend is \"VK_KHR_ray_queries\""));
}

}  // namespace
}  // namespace clasp::test
