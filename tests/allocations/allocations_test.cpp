#include "allocations/layer_heap.h"
#include "support/program.h"
#include "support/shaders.h"

namespace clasp::test {
namespace {

/// The simulator executes nothing, which keeps hundreds of runs quick.
const Choices kLean = {
    .settings = {{"device_memory_budget", "8"}}, .simulator = {{"execute_builds", "false"}}, .layers = kWithoutKhronos};

/// Uses most of what the layer hooks, with one mistake for the host to find and one for the device.
void exercise(Program& program) {
  Builders builders(program.device);
  Operation& operation = builders.clusters(kComputeSizes);
  operation.info.sType = {};
  operation.record<ClusterRecord>(0).clusterID = UINT32_MAX;
  const kit::ShaderModule module(program.device, kRayShaders.closestHit);
  const kit::Commands secondary(program.device, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  secondary.begin();
  secondary.beginLabel("a label too long to be stored in place");
  secondary.build(operation.info);
  secondary.endLabel();
  secondary.end();
  const kit::Commands primary(program.device);
  primary.begin();
  vkCmdExecuteCommands(primary.handle, 1, &secondary.handle);
  primary.finish();
}

TEST(Allocations, NoneInSteadyState) {
  Program program({.layers = kWithoutKhronos});
  const Operation& clusters = program.clusters(kExplicit);
  const Operation& bottomLevel = program.bottomLevel(clusters);
  const kit::Buffer heap(program.device, 4096, 0);
  const auto frame = [&] {
    kit::BareBuffer(program.device, 256, kit::kAnyUse).bind(heap.memory, heap.offset);
    EXPECT_SILENT(program.query(clusters));
    EXPECT_SILENT(program.run([&] {
      program.commands.beginLabel("a label too long to be stored in place");
      program.commands.build(clusters.info);
      program.commands.barrier();
      program.commands.build(bottomLevel.info);
      program.commands.endLabel();
    }));
  };
  {
    const LayerHeap warmingUp;
    for (int i = 0; i < 300; ++i) frame();
    EXPECT_GT(warmingUp.allocations, 0);
  }
  const LayerHeap steady;
  for (int i = 0; i < 300; ++i) frame();
  EXPECT_EQ(steady.allocations, 0);
}

TEST(Allocations, RepeatedInstancesAndDevicesLeakNothing) {
  const auto lifetime = [] {
    const LayerHeap heap;
    Program program(kLean);
    exercise(program);
    EXPECT_ONLY(program.take(), "sType-sType", "10488");
  };
  const auto count = [](const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); };
  lifetime();
  const auto before = std::tuple(LayerHeap::live(), count("/proc/self/fd"), count("/proc/self/task"));
  for (int i = 0; i < 5; ++i) lifetime();
  EXPECT_EQ(std::tuple(LayerHeap::live(), count("/proc/self/fd"), count("/proc/self/task")), before);
}

TEST(Allocations, EachCanFailDuringCreation) {
  int failing = 1;
  for (;; ++failing) {
    std::optional<Program> program;
    try {
      const LayerHeap heap(failing);
      program.emplace(kLean);
      if (!heap.hasFailed()) break;
    } catch (const kit::Error& error) {
      ASSERT_EQ(error.result, VK_ERROR_OUT_OF_HOST_MEMORY) << "allocation " << failing;
      continue;
    }
    program->query(program->clusters());
    ASSERT_EQ(program->script.queries, 2) << "allocation " << failing;
  }
  EXPECT_GT(failing, 50);
}

/// In two halves, which can run side by side.
struct AllocationsInUse : testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(, AllocationsInUse, testing::Values(1, 2));

TEST_P(AllocationsInUse, CanEachFailWithNoFalseAlarm) {
  const TemporaryFolder folder;
  Choices choices = kLean;
  choices.settings["report_file"] = folder.path / "report.jsonl";
  int failing = GetParam();
  for (;; failing += 2) {
    SCOPED_TRACE(failing);
    Program program(choices);
    program.inbox.tolerated = {"sType-sType", "10488", "checks-incomplete", "report-unwritable"};
    const LayerHeap heap(failing);
    exercise(program);
    ASSERT_EQ(program.script.builds, 1);
    if (!heap.hasFailed()) break;
  }
  EXPECT_GT(failing, 50);
}

}  // namespace
}  // namespace clasp::test
