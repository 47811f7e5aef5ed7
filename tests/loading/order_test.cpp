// The simulator ends up below the validation layer, however the two were ordered.
#include "support/program.h"

namespace clasp::test {
namespace {

using Layers = std::vector<const char*>;

/// The simulator executes a correct build, and the validation layer finds a mistake in device memory.
void expectBothLayersWork(Layers layers) {
  Program program({.layers = std::move(layers)});
  Operation& operation = program.clusters();
  operation.info.dstAddressesArray = {};  // Khronos' layer asks for a usage there that the specification doesn't.
  EXPECT_SILENT(program.run(operation));
  EXPECT_EQ(operation.size(3), 384U);
  operation.record<ClusterRecord>(0).clusterID = UINT32_MAX;
  EXPECT_ONLY(program.run(operation), "10488");
}

bool loaderReadsSettings() {
  uint32_t version = 0;
  kit::check(vkEnumerateInstanceVersion(&version));
  return version >= VK_MAKE_API_VERSION(0, 1, 4, 0);
}

std::string manifestOf(std::string_view layer) {
  return buildFolder() / "share/vulkan/explicit_layer.d" /
         (layer == kSimulator ? "VkLayer_clasp_simulator.json" : "VkLayer_clasp_validation.json");
}

TEST(Order, InCode) {
  expectBothLayersWork({kValidation, kSimulator});
  expectBothLayersWork({kSimulator, kValidation});
}

TEST(Order, WithKhronosAboveBetweenAndBelow) {
  for (const Layers& layers : {Layers{kKhronos, kSimulator, kValidation}, Layers{kSimulator, kKhronos, kValidation},
                               Layers{kSimulator, kValidation, kKhronos}}) {
    expectBothLayersWork(layers);
    Program program({.layers = layers});
    program.commands.begin();
    vkCmdSetLineWidth(program.commands.handle, 2);
    EXPECT_ONLY(program.take(), "VUID-vkCmdSetLineWidth-lineWidth-00788");
  }
}

TEST(Order, ByVariable) {
  for (const auto& [first, second] : {std::pair{kSimulator, kValidation}, {kValidation, kSimulator}}) {
    // Some loaders follow the variable's order, and others the order in which they find the manifests.
    const ScopedVariable path("VK_LAYER_PATH", std::format("{}:{}", manifestOf(first), manifestOf(second)));
    for (const auto& [name, separator] : {std::pair{"VK_INSTANCE_LAYERS", ':'}, {"VK_LOADER_LAYERS_ENABLE", ','}}) {
      const ScopedVariable layers(name, std::format("{}{}{}", first, separator, second));
      expectBothLayersWork({});
    }
  }
}

TEST(Order, ByTheSettingsFileOfVkconfig) {
  if (!loaderReadsSettings()) GTEST_SKIP() << "This loader ignores the file";
  const TemporaryFolder home;
  const ScopedVariable variable("HOME", home.path);
  for (const std::string_view control : {"on", "auto"}) {
    const auto entry = [&](const char* name) {
      return std::format(R"({{"control": "{}", "name": "{}", "path": "{}", "treat_as_implicit_manifest": false}})",
                         control, name, manifestOf(name));
    };
    home.write(".local/share/vulkan/loader_settings.d/vk_loader_settings.json",
               std::format(R"({{"file_format_version": "1.0.0", "settings_array": [{{"layers": [{}, {}]}}]}})",
                           entry(kSimulator), entry(kValidation)));
    expectBothLayersWork(control == "on" ? Layers{} : Layers{kValidation, kSimulator});
  }
}

TEST(Order, DiffersBetweenLiveInstances) {
  const Program moved({.layers = {kSimulator, kValidation}});
  const Program alone({.layers = {kSimulator}});
  const auto library = [](const Program& program) {
    return libraryOf(vkGetDeviceProcAddr(program.device.handle, "vkCmdBuildClusterAccelerationStructureIndirectNV"));
  };
  EXPECT_EQ(library(moved), "libVkLayer_clasp_validation.so");
  EXPECT_EQ(library(alone), "libVkLayer_clasp_simulator.so");
}

}  // namespace
}  // namespace clasp::test
