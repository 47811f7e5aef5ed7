// Ray tracing pipelines, and shaders with the ClusterIDNV built-in.
#include <spirv/unified1/spirv.hpp11>

#include "support/program.h"
#include "support/shaders.h"

namespace clasp::test {
namespace {

Messages buildWithBound(Program& program, const kit::RayPipeline& pipeline) {
  const Operation& operation = program.clusters();
  program.commands.begin();
  pipeline.bind(program.commands);
  program.commands.build(operation.info);
  program.commands.end();
  return program.take();
}

TEST(PipelineRules, BoundPipelineShouldHaveTheStructure) {
  Program program(hostOnly());
  const kit::RayPipeline plain(program.device, kRayShaders, std::nullopt);
  program.device.name(VK_OBJECT_TYPE_PIPELINE, plain.handle, "shadows");
  const Messages messages = buildWithBound(program, plain);
  EXPECT_ONLY(messages, "pNext-10444");
  EXPECT_SAYS(messages, "[shadows]");
  EXPECT_FALSE(messages.at(0).isError());
  EXPECT_SILENT(program.record(program.clusters()));
  EXPECT_SILENT(buildWithBound(program, kit::RayPipeline(program.device, kRayShaders, true)));
  EXPECT_SILENT(buildWithBound(program, kit::RayPipeline(program.device, kRayShaders, false)));
}

TEST(PipelineRules, DeferredPipelinesAreKnownOnceJoined) {
  Program program(hostOnly());
  program.script.defersPipelines = true;
  VkDeferredOperationKHR deferred = VK_NULL_HANDLE;
  kit::check(KIT_COMMAND(program.device, vkCreateDeferredOperationKHR)(program.device.handle, nullptr, &deferred));
  const kit::RayPipeline plain(program.device, kRayShaders, std::nullopt, VK_NULL_HANDLE, deferred);
  KIT_COMMAND(program.device, vkDestroyDeferredOperationKHR)(program.device.handle, deferred, nullptr);
  EXPECT_ONLY(buildWithBound(program, plain), "10444");
}

TEST(PipelineRules, AllowingClustersNeedsTheFeature) {
  Program program(hostOnly({.clusterFeature = false}));
  const kit::RayPipeline declines(program.device, kRayShaders, false);
  EXPECT_SILENT(program.take());
  const kit::RayPipeline allows(program.device, kRayShaders, true);
  EXPECT_ONLY(program.take(), "clusterAccelerationStructure-10576");
}

struct BuiltInUse {
  spv::ExecutionModel model = spv::ExecutionModel::ClosestHitKHR;
  spv::StorageClass storage = spv::StorageClass::Input;
  spv::Op type = spv::Op::OpTypeInt;
  uint32_t width = 32;

  /// Only the instructions that the rules look at.
  std::vector<uint32_t> assemble() const {
    enum : uint32_t { kMain = 1, kVariable, kType, kPointer, kBound };
    std::vector<uint32_t> words = {spv::MagicNumber, 0x10400, 0, kBound, 0};
    const auto add = [&](spv::Op op, auto... operands) {
      words.insert(words.end(), {static_cast<uint32_t>(sizeof...(operands) + 1) << 16 | static_cast<uint32_t>(op),
                                 static_cast<uint32_t>(operands)...});
    };
    add(spv::Op::OpEntryPoint, model, kMain, 'm', kVariable);
    add(spv::Op::OpDecorate, kVariable, spv::Decoration::BuiltIn, spv::BuiltIn::ClusterIDNV);
    type == spv::Op::OpTypeInt ? add(type, kType, width, 1) : add(type, kType, width);
    add(spv::Op::OpTypePointer, kPointer, storage, kType);
    add(spv::Op::OpVariable, kPointer, kVariable, storage);
    return words;
  }
};

struct ShaderRules : testing::Test {
  Messages create(const BuiltInUse& use) {
    const kit::ShaderModule module(program.device, use.assemble());
    return program.take();
  }
  Program program{{.settings = {{"device_checks", "false"}}, .layers = kWithoutKhronos}};
};

TEST_F(ShaderRules, OnlyHitShadersHaveTheBuiltIn) {
  using enum spv::ExecutionModel;
  for (const auto model : {AnyHitKHR, ClosestHitKHR}) EXPECT_SILENT(create({model}));
  for (const auto model : {RayGenerationKHR, IntersectionKHR, MissKHR, GLCompute}) {
    EXPECT_ONLY(create({model}), "ClusterIDNV-10531");
  }
}

TEST_F(ShaderRules, BuiltInIsAnInput) {
  EXPECT_ONLY(create({.storage = spv::StorageClass::Output}), "ClusterIDNV-10532");
}

TEST_F(ShaderRules, BuiltInIsA32BitInteger) {
  EXPECT_ONLY(create({.width = 64}), "ClusterIDNV-10533");
  EXPECT_ONLY(create({.type = spv::Op::OpTypeFloat}), "ClusterIDNV-10533");
}

TEST_F(ShaderRules, ModulesInsideAPipelineAreCheckedAndCanBeSkipped) {
  const std::vector<uint32_t> words = BuiltInUse{spv::ExecutionModel::GLCompute}.assemble();
  const VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * words.size(),
                                           words.data()};
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, &module, 0, VK_SHADER_STAGE_COMPUTE_BIT, {}, "m"}};
  auto* pipeline = std::bit_cast<VkPipeline>(kNowhere);
  program.inbox.asksToSkip = true;
  EXPECT_EQ(vkCreateComputePipelines(program.device.handle, {}, 1, &info, nullptr, &pipeline),
            VK_ERROR_VALIDATION_FAILED_EXT);
  EXPECT_EQ(pipeline, VK_NULL_HANDLE);
  EXPECT_ONLY(program.take(), "10531");
}

}  // namespace
}  // namespace clasp::test
