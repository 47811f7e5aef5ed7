#include <thread>

#include "base/handle_map.h"
#include "support/program.h"
#include "support/semaphores.h"

namespace clasp::test {
namespace {

void onThreads(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
}

TEST(Threads, RecordSubmitAndDestroyAtOnce) {
  constexpr int kThreads = 8;
  constexpr int kRounds = 20;
  const TemporaryFolder folder;
  Program program({.settings = {{"report_file", folder.path / "report.jsonl"}}, .layers = kWithoutKhronos});
  std::mutex queueMutex;
  onThreads(kThreads, [&](int thread) {
    for (int round = 0; round < kRounds; ++round) {
      Builders builders(program.device);
      const Operation& clusters = builders.clusters(round % 2 == 0 ? kImplicit : kExplicit, {.clusters = 16});
      Operation& bottomLevel = builders.bottomLevel(clusters);
      if (round == thread) clusters.record<ClusterRecord>(1).clusterID = UINT32_MAX;
      if (round == thread + 1) bottomLevel.info.sType = {};
      const kit::Commands commands(program.device);
      commands.begin();
      commands.beginLabel("frame");
      commands.build(clusters.info);
      commands.barrier();
      commands.build(bottomLevel.info);
      commands.endLabel();
      commands.barrier();
      commands.end();
      const Fence fence(program.device);
      {
        const std::lock_guard lock(queueMutex);
        kit::check(commands.submit(fence.handle));
      }
      kit::check(fence.wait());
    }
  });
  std::vector<std::string> expected(kThreads, "10488");
  expected.resize(size_t{2} * kThreads, "sType-sType");
  EXPECT_TRUE(areOnly(program.take(), expected));
}

TEST(Threads, LookUpAddressesWhileTheTableGrowsAndShrinks) {
  Program program({{{"device_checks", "false"}}, {{"execute_builds", "false"}}, {}, {}, kWithoutKhronos});
  const Operation& operation = program.clusters();
  const kit::Buffer heap(program.device, 1 << 20, 0);
  onThreads(4, [&](int thread) {
    const kit::Commands commands(program.device);
    for (int round = 0; round < 10; ++round) {
      std::list<kit::BareBuffer> buffers;
      commands.begin();
      for (VkDeviceSize i = 0; i < 1000; ++i) {
        if (thread % 2 == 0) buffers.emplace_back(program.device, 1 + i, 0).bind(heap.memory, heap.offset + 256 * i);
        commands.build(operation.info);
      }
      commands.end();
    }
  });
  EXPECT_SILENT(program.take());
  EXPECT_EQ(program.script.builds, 40'000);
}

TEST(Threads, FindAHandleWhileOthersComeAndGo) {
  HandleMap<uint64_t> map;
  for (uint64_t key = 1; key <= 64; ++key) map.insert(key, key);
  const std::jthread churn([&](const std::stop_token& stop) {
    for (uint64_t key = 1000; !stop.stop_requested(); ++key) {
      map.insert(key, key);
      map.erase(key - 900);
    }
  });
  for (uint64_t i = 0; i < 500'000; ++i) ASSERT_EQ(map.find(1 + i % 64), 1 + i % 64);
}

TEST(Threads, CreateInstancesAndDevicesAtOnce) {
  onThreads(4, [](int /*thread*/) {
    for (int round = 0; round < 3; ++round) {
      Program program({.settings = {{"device_memory_budget", "8"}}, .layers = kWithoutKhronos});
      Operation& operation = program.clusters();
      operation.info.input.sType = {};
      EXPECT_ONLY(program.query(operation), "sType-sType");
    }
  });
}

}  // namespace
}  // namespace clasp::test
