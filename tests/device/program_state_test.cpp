// A program cannot tell that either layer has run shaders in its command buffer.
#include "support/program.h"
#include "support/shaders.h"

namespace clasp::test {
namespace {

constexpr uint32_t kPoked = 42;
constexpr VkDescriptorSetLayoutBinding kBinding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                   VK_SHADER_STAGE_COMPUTE_BIT};

struct StatefulProgram : Program {
  using Program::Program;

  /// Binds, builds a faulty record, and dispatches without binding again. Returns what the dispatch stored.
  uint32_t dispatchAfterBuild(const std::function<void()>& bind, const std::function<void()>& end = [] {}) {
    const Operation& operation = clusters();
    operation.record<ClusterRecord>(0).clusterID = UINT32_MAX;
    const Messages messages = run([&] {
      bind();
      commands.build(operation.info);
      vkCmdDispatch(commands.handle, 1, 1, 1);
      end();
    });
    EXPECT_ONLY(messages, "10488");
    EXPECT_EQ(operation.size(0), 384U);
    return std::exchange(result.as<uint32_t>()[0], 0);
  }

  VkDescriptorSetLayout setLayout(VkDescriptorSetLayoutCreateFlags flags) const {
    const VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, flags,
                                                  1, &kBinding};
    VkDescriptorSetLayout layout = VK_NULL_HANDLE;
    kit::check(vkCreateDescriptorSetLayout(device.handle, &info, nullptr, &layout));
    return layout;
  }

  VkPipeline pipeline(kit::Spirv code, VkPipelineLayout layout, VkPipelineCreateFlags2 flags) const {
    const kit::ShaderModule module(device, code);
    const VkPipelineCreateFlags2CreateInfo chain = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
                                                    flags};
    const VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, &chain, 0,
                                              module.stage(VK_SHADER_STAGE_COMPUTE_BIT), layout};
    VkPipeline created = VK_NULL_HANDLE;
    kit::check(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &created));
    return created;
  }

  kit::Buffer result{device, 4, kit::kStorage};
};

TEST(ProgramState, PipelinePushConstantsAndDescriptorSets) {
  StatefulProgram program({.device = {.memoryModel = true}});
  const VkDevice device = program.device.handle;
  const VkDescriptorSetLayout layout = program.setLayout(0);
  const kit::ComputePipeline pipeline(program.device, kDescriptorShader, layout);
  const VkDescriptorPoolSize size = {kBinding.descriptorType, 1};
  const VkDescriptorPoolCreateInfo poolInfo = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, {}, 1, &layout};
  kit::check(vkCreateDescriptorPool(device, &poolInfo, nullptr, &allocation.descriptorPool));
  const VkDescriptorBufferInfo target = {program.result.handle, 0, VK_WHOLE_SIZE};
  VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                .descriptorCount = 1,
                                .descriptorType = kBinding.descriptorType,
                                .pBufferInfo = &target};
  kit::check(vkAllocateDescriptorSets(device, &allocation, &write.dstSet));
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  const auto bind = [&] {
    pipeline.bind(program.commands);
    pipeline.push(program.commands, kPoked);
    vkCmdBindDescriptorSets(program.commands.handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1,
                            &write.dstSet, 0, nullptr);
  };
  EXPECT_EQ(program.dispatchAfterBuild(bind), kPoked);
  vkDestroyDescriptorPool(device, allocation.descriptorPool, nullptr);
  vkDestroyDescriptorSetLayout(device, layout, nullptr);
}

TEST(ProgramState, PushConstantsWhoseLayoutIsGone) {
  StatefulProgram program;
  const kit::ComputePipeline pipeline(program.device, kPokeShader);
  const auto bind = [&] {
    pipeline.bind(program.commands);
    kit::ComputePipeline(program.device, kPokeShader).push(program.commands, Poke{program.result.address, kPoked});
  };
  EXPECT_EQ(program.dispatchAfterBuild(bind), kPoked);
}

TEST(ProgramState, ShaderObjects) {
  VkPhysicalDeviceShaderObjectFeaturesEXT feature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                                                     nullptr, VK_TRUE};
  StatefulProgram program({.device = {.extensions = {VK_EXT_SHADER_OBJECT_EXTENSION_NAME}, .features = &feature}});
  const kit::ComputePipeline idle(program.device, kPokeShader);
  const VkShaderCreateInfoEXT info = {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                      .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                      .codeSize = kPokeShader.size_bytes(),
                                      .pCode = kPokeShader.data(),
                                      .pName = "main",
                                      .pushConstantRangeCount = 1,
                                      .pPushConstantRanges = &kit::Pipeline::kPushConstants};
  VkShaderEXT shader = VK_NULL_HANDLE;
  kit::check(KIT_COMMAND(program.device, vkCreateShadersEXT)(program.device.handle, 1, &info, nullptr, &shader));
  const auto bind = [&] {
    KIT_COMMAND(program.device, vkCmdBindShadersEXT)(program.commands.handle, 1, &info.stage, &shader);
    idle.push(program.commands, Poke{program.result.address, kPoked});
  };
  EXPECT_EQ(program.dispatchAfterBuild(bind), kPoked);
  KIT_COMMAND(program.device, vkDestroyShaderEXT)(program.device.handle, shader, nullptr);
}

TEST(ProgramState, DescriptorBuffers) {
  VkPhysicalDeviceDescriptorBufferFeaturesEXT feature = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT, nullptr, VK_TRUE};
  StatefulProgram program(
      {.device = {.extensions = {VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME, VK_KHR_MAINTENANCE_5_EXTENSION_NAME},
                  .features = &feature}});
  const kit::Device& device = program.device;
  const VkDescriptorSetLayout layout = program.setLayout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
  const kit::Pipeline bare(device, VK_PIPELINE_BIND_POINT_COMPUTE, layout);
  const VkPipeline pipeline =
      program.pipeline(kDescriptorShader, bare.layout, VK_PIPELINE_CREATE_2_DESCRIPTOR_BUFFER_BIT_EXT);

  VkPhysicalDeviceDescriptorBufferPropertiesEXT limits = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits};
  vkGetPhysicalDeviceProperties2(device.physical, &properties);
  constexpr VkBufferUsageFlags kUsage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
  const kit::Buffer descriptors(device, 1024, kUsage);
  const VkDescriptorAddressInfoEXT target = {VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                             program.result.address, 4};
  const VkDescriptorGetInfoEXT get = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, nullptr, kBinding.descriptorType, {.pStorageBuffer = &target}};
  const auto getDescriptor = KIT_COMMAND(device, vkGetDescriptorEXT);
  getDescriptor(device.handle, &get, limits.storageBufferDescriptorSize, descriptors.as<std::byte>().data());

  const auto bind = [&] {
    const VkCommandBuffer commands = program.commands.handle;
    const VkDescriptorBufferBindingInfoEXT binding = {VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr,
                                                      descriptors.address, kUsage};
    const uint32_t index = 0;
    const VkDeviceSize offset = 0;
    const auto setOffsets = KIT_COMMAND(device, vkCmdSetDescriptorBufferOffsetsEXT);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    KIT_COMMAND(device, vkCmdBindDescriptorBuffersEXT)(commands, 1, &binding);
    setOffsets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bare.layout, 0, 1, &index, &offset);
    bare.push(program.commands, kPoked);
  };
  EXPECT_EQ(program.dispatchAfterBuild(bind), kPoked);
  vkDestroyPipeline(device.handle, pipeline, nullptr);
  vkDestroyDescriptorSetLayout(device.handle, layout, nullptr);
}

#ifdef VK_EXT_descriptor_heap
TEST(ProgramState, DescriptorHeapPushData) {
  if (const Program probe(hostOnly()); !kit::offers(probe.device.physical, VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME)) {
    GTEST_SKIP() << "The driver has no descriptor heaps";
  }
  VkPhysicalDeviceDescriptorHeapFeaturesEXT feature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT,
                                                       nullptr, VK_TRUE};
  StatefulProgram program(
      {.device = {.extensions = {VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME, VK_KHR_MAINTENANCE_5_EXTENSION_NAME},
                  .features = &feature}});
  const VkPipeline pipeline =
      program.pipeline(kPokeShader, VK_NULL_HANDLE, VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT);
  const auto bind = [&] {
    const Poke poke = {program.result.address, kPoked};
    const VkPushDataInfoEXT data = {VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT, nullptr, 0, {&poke, sizeof poke}};
    vkCmdBindPipeline(program.commands.handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    KIT_COMMAND(program.device, vkCmdPushDataEXT)(program.commands.handle, &data);
  };
  EXPECT_EQ(program.dispatchAfterBuild(bind), kPoked);
  vkDestroyPipeline(program.device.handle, pipeline, nullptr);
}
#endif

struct ConditionalRendering : testing::Test {
  VkPhysicalDeviceConditionalRenderingFeaturesEXT feature = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, nullptr, VK_TRUE};
  StatefulProgram program{
      {.device = {.extensions = {VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME}, .features = &feature}}};
};

TEST_F(ConditionalRendering, SkipsTheProgramsDispatchButNotTheChecks) {
  const kit::ComputePipeline pipeline(program.device, kPokeShader);
  for (const uint32_t condition : {0, 1}) {
    const kit::Buffer predicate(program.device, std::vector{condition}, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
    const auto bind = [&] {
      const VkConditionalRenderingBeginInfoEXT info = {VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr,
                                                       predicate.handle};
      pipeline.bind(program.commands);
      pipeline.push(program.commands, Poke{program.result.address, kPoked});
      KIT_COMMAND(program.device, vkCmdBeginConditionalRenderingEXT)(program.commands.handle, &info);
    };
    const auto end = [&] { KIT_COMMAND(program.device, vkCmdEndConditionalRenderingEXT)(program.commands.handle); };
    EXPECT_EQ(program.dispatchAfterBuild(bind, end), condition * kPoked);
  }
}

TEST(InheritedConditionalRendering, IsCountedAsUnchecked) {
  // Lavapipe lacks the feature, which only Khronos' layer would notice.
  Program program({.layers = kWithoutKhronos});
  const VkCommandBufferInheritanceConditionalRenderingInfoEXT inherited = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT, nullptr, VK_TRUE};
  const kit::Commands secondary(program.device, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  secondary.begin(0, &inherited);
  secondary.build(program.clusters().info);
  EXPECT_ONLY(program.take(), "CLASP-checks-incomplete");
  EXPECT_EQ(program.script.dispatches, 0);
}

TEST(ProgramState, StatisticsQueryThatTheChecksInflateGetsOneWarning) {
  Program program({.device = {.coreFeatures = {.pipelineStatisticsQuery = VK_TRUE}}});
  const Operation& operation = program.clusters();
  const auto buildInQuery = [&](VkQueryPipelineStatisticFlags statistics) {
    const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                        VK_QUERY_TYPE_PIPELINE_STATISTICS,        1,       statistics};
    VkQueryPool pool = VK_NULL_HANDLE;
    kit::check(vkCreateQueryPool(program.device.handle, &info, nullptr, &pool));
    program.commands.begin();
    vkCmdBeginQuery(program.commands.handle, pool, 0, 0);
    program.commands.build(operation.info);
    vkCmdEndQuery(program.commands.handle, pool, 0);
    program.commands.end();
    vkDestroyQueryPool(program.device.handle, pool, nullptr);
    return program.take();
  };
  EXPECT_SILENT(buildInQuery(VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT));
  EXPECT_ONLY(buildInQuery(VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT), "CLASP-query-inflated");
  EXPECT_SILENT(buildInQuery(VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT));
}

TEST(ProgramState, FeaturesThatTheLayerEnablesHideNoMistakeFromKhronos) {
  Program program({.layers = {kKhronos, kValidation, kSimulator}});
  std::vector<uint32_t> words(kPokeShader.begin(), kPokeShader.end());
  constexpr uint32_t kCapabilityInt64[] = {0x20011, 11};
  words.insert(words.begin() + 5, std::begin(kCapabilityInt64), std::end(kCapabilityInt64));
  const kit::ShaderModule module(program.device, words);
  EXPECT_SAYS(program.take(), "shaderInt64");
}

TEST(ProgramState, ResultsAndArgumentsAreAsWithoutTheLayer) {
  const auto outcome = [](const std::vector<const char*>& layers) {
    Program program({.layers = layers});
    Operation& operation = program.clusters();
    operation.record<ClusterRecord>(1).indexType = 0;
    const auto arguments = [&] {
      return std::vector(operation.records.as<char>().begin(), operation.records.as<char>().end());
    };
    const std::vector<char> before = arguments();
    program.run(operation);
    EXPECT_EQ(arguments(), before);
    return std::vector(operation.objects->as<char>().begin(), operation.objects->as<char>().end());
  };
  EXPECT_EQ(outcome({kValidation, kSimulator}), outcome({kSimulator}));
}

}  // namespace
}  // namespace clasp::test
