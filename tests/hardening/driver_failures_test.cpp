// Each Vulkan call that the layer makes for itself fails in turn. Khronos' layer below would report a leaked object.
#include "support/program.h"

namespace clasp::test {
namespace {

TEST(DriverFailures, WhileTheDeviceIsCreated) {
  Host host({.settings = {{"device_memory_budget", "8"}}, .simulator = {{"execute_builds", "false"}}});
  host.inbox.tolerated = {"CLASP-checks-incomplete"};
  int call = 1;
  for (;; ++call) {
    host.script.callsUntilFailure = call;
    std::optional<kit::Device> device(std::in_place, host.instance, kit::DeviceOptions{});
    if (host.script.callsUntilFailure.exchange(0) != 0) break;
    const int builds = host.script.builds;
    Builders(*device).any(kBottomLevel, kImplicit);
    EXPECT_EQ(host.script.builds, builds + 1);
    device.reset();
    EXPECT_EQ(host.script.deviceBytes, 0);
  }
  EXPECT_GT(call, 12);
}

TEST(DriverFailures, WhileABuildIsRecorded) {
  Program program;
  Operation& clusters = program.clusters(kImplicit, {.clusters = 100});
  clusters.info.dstAddressesArray = {};
  // What was made before a failure is kept, so each attempt gets one call further.
  int failures = 0;
  for (int call = 1; call < 6; ++call) {
    program.commands.begin();
    program.script.callsUntilFailure = call;
    program.commands.build(clusters.info);
    failures += program.script.callsUntilFailure.exchange(0) == 0 ? 1 : 0;
    program.commands.finish();
    EXPECT_EQ(std::exchange(clusters.size(3), 0), 384U);
  }
  EXPECT_GE(failures, 4);
  EXPECT_SAYS(program.take(), "own allocations or Vulkan calls failed");
  clusters.record<ClusterRecord>(0).clusterID = UINT32_MAX;
  EXPECT_ONLY(program.run(clusters), "10488");
}

TEST(DriverFailures, WhileTheAddressTableGrows) {
  for (int call = 1; call <= 4; ++call) {
    Program program;
    const kit::Buffer heap(program.device, 1 << 20, 0);
    std::list<kit::BareBuffer> buffers;
    for (bool failed = false; !failed;) {
      kit::BareBuffer& buffer = buffers.emplace_back(program.device, 1, 0);
      // The first call is the program's own.
      program.script.callsUntilFailure = call + 1;
      buffer.bind(heap.memory, heap.offset + 256 * (buffers.size() % 4096));
      failed = program.script.callsUntilFailure.exchange(0) == 0;
    }
    program.inbox.tolerated = {"CLASP-checks-incomplete"};
    EXPECT_EQ(program.execute(program.clusters()).size(3), 384U);
  }
}

TEST(DriverFailures, SubmitThatFailsCanBeRepeated) {
  Program program;
  const Operation& clusters = program.clusters();
  clusters.record<ClusterRecord>(0).clusterID = UINT32_MAX;
  EXPECT_SILENT(program.record(clusters));
  EXPECT_ONLY(program.resubmit(), "10488");  // The first submit also allocates the ledger's memory.
  program.script.callsUntilFailure = 1;
  EXPECT_EQ(program.commands.submit(), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_ONLY(program.resubmit(), "10488");
}

}  // namespace
}  // namespace clasp::test
