// The ways of switching the layer on.

#include "support/program.h"

namespace clasp::test {
namespace {

/// Makes one mistake that only Clasp can see.
Messages provoke(std::vector<const char*> layers) {
  Program program({.layers = std::move(layers)});
  Operation& operation = program.clusters();
  operation.info.dstAddressesArray = {};  // Khronos' layer asks for a usage there that the specification doesn't.
  operation.record<ClusterRecord>(0).clusterID = UINT32_MAX;
  return program.run(operation);
}

TEST(Routes, ByName) {
  EXPECT_ONLY(provoke({kValidation, kSimulator}), "10488");
  EXPECT_SILENT(provoke({kSimulator}));
}

TEST(Routes, InstanceLayersVariable) {
  const ScopedVariable layers("VK_INSTANCE_LAYERS", std::format("{}:{}", kValidation, kSimulator));
  EXPECT_ONLY(provoke({}), "10488");
}

TEST(Routes, Implicitly) {
  const ScopedVariable data("XDG_DATA_DIRS", buildFolder() / "share");
  EXPECT_SILENT(provoke({kSimulator}));
  const ScopedVariable enable("CLASP_ENABLE", "1");
  EXPECT_ONLY(provoke({kSimulator}), "10488");
  EXPECT_ONLY(provoke({kValidation, kSimulator}), "10488");
  const ScopedVariable disable("CLASP_DISABLE", "1");
  EXPECT_SILENT(provoke({kSimulator}));
}

TEST(Routes, TheTwoFilesOfVkconfig) {
  const TemporaryFolder home;
  const ScopedVariable variable("HOME", home.path);
  const auto entry = [](const char* name, const char* manifest) {
    return std::format(R"({{"control": "on", "name": "{}", "path": "{}", "treat_as_implicit_manifest": false}})", name,
                       (buildFolder() / "share/vulkan/explicit_layer.d" / manifest).string());
  };
  home.write(".local/share/vulkan/loader_settings.d/vk_loader_settings.json",
             std::format(R"({{"file_format_version": "1.0.0", "settings_array": [{{"layers": [{}, {}]}}]}})",
                         entry(kValidation, "VkLayer_clasp_validation.json"),
                         entry(kSimulator, "VkLayer_clasp_simulator.json")));
  const auto saveSettings = [&](const char* muted) {
    // vkconfig writes empty values too.
    home.write(".local/share/vulkan/settings.d/vk_layer_settings.txt",
               std::format("# Clasp\n{0}.report_file = \n{0}.report_flags = error,warn\n{0}.message_id_filter = {1}\n",
                           "clasp_cluster_validation", muted));
  };
  saveSettings("");
  EXPECT_ONLY(provoke({}), "10488");
  saveSettings("10488");
  EXPECT_SILENT(provoke({}));
}

TEST(Routes, AboveAndBelowKhronos) {
  for (const auto& layers : {std::vector{kKhronos, kValidation, kSimulator}, {kValidation, kKhronos, kSimulator}}) {
    EXPECT_ONLY(provoke(layers), "10488");
    Program program({.layers = layers});
    program.commands.begin();
    vkCmdSetLineWidth(program.commands.handle, 2);
    EXPECT_ONLY(program.take(), "VUID-vkCmdSetLineWidth-lineWidth-00788");
  }
}

bool intercepts(const kit::Device& device, const char* command) {
  return libraryOf(vkGetDeviceProcAddr(device.handle, command)) == "libVkLayer_clasp_validation.so";
}

TEST(Interception, SparesUnrelatedCommands) {
  const Program program;
  for (const char* command : {"vkCmdDraw", "vkCmdSetScissor", "vkCreateImage", "vkCmdPushConstants",
                              "vkCmdBindDescriptorSets", "vkUpdateDescriptorSets"}) {
    EXPECT_FALSE(intercepts(program.device, command)) << command;
  }
  const Program unordered({.settings = {{"barrier_checks", "false"}}});
  for (const char* command : {"vkCmdDispatch", "vkCmdPipelineBarrier2"}) {
    EXPECT_TRUE(intercepts(program.device, command)) << command;
    EXPECT_FALSE(intercepts(unordered.device, command)) << command;
  }
  EXPECT_TRUE(intercepts(program.device, "vkQueueSubmit"));
  EXPECT_FALSE(intercepts(Program(hostOnly()).device, "vkQueueSubmit"));
  EXPECT_EQ(vkGetDeviceProcAddr(program.device.handle, "vkCmdBindShadersEXT"), nullptr);
}

TEST(Interception, SparesDevicesWithoutTheExtension) {
  const Program program({.device = {.clusterExtension = false}});
  for (const char* command : {"vkCreateBuffer", "vkBeginCommandBuffer", "vkCmdBindPipeline", "vkQueueSubmit",
                              "vkCreateShaderModule", "vkCmdBuildAccelerationStructuresKHR"}) {
    EXPECT_FALSE(intercepts(program.device, command)) << command;
  }
  program.device.name(VK_OBJECT_TYPE_DEVICE, program.device.handle, "plain");
  EXPECT_EQ(KIT_COMMAND(program.device, vkGetClusterAccelerationStructureBuildSizesNV), nullptr);
  EXPECT_EQ(program.script.deviceBytes, 0);
}

TEST(Instances, AndDevicesKeepTheirOwnState) {
  Program strict(hostOnly());
  Choices muting = hostOnly();
  muting.settings["message_id_filter"] = "scratchData-none, 12321";
  Program muted(muting);
  Operation& operation = muted.clusters();
  operation.info.scratchData = 0;
  EXPECT_SILENT(muted.record(operation));

  const kit::Device second(strict.instance, {});
  const kit::Buffer foreign(second, 4096, kit::kStorage);
  Operation& own = strict.clusters();
  own.info.scratchData = 0;
  EXPECT_ONLY(strict.record(own), "12321");
  own.info.scratchData = foreign.address + 3072;
  EXPECT_ONLY(strict.record(own), "scratchData-parameter");
}

}  // namespace
}  // namespace clasp::test
