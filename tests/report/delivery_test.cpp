// When messages reach callbacks, and which of them are held back.
#include <csignal>
#include <ranges>
#include <thread>

#include "support/program.h"
#include "support/semaphores.h"

namespace clasp::test {
namespace {

struct Delivery : testing::Test {
  Choices logging(SettingValues settings = {}) const {
    settings["log_filename"] = log;
    return {.settings = std::move(settings), .layers = kWithoutKhronos};
  }

  /// Returns once the layer's own thread has found the fault, with no Vulkan call made since the submit.
  void submitFaultAndAwaitLog(Program& program) const {
    const Operation& operation = program.clusters();
    operation.record<ClusterRecord>(0).clusterID = UINT32_MAX;
    program.record(operation);
    const Timeline timeline(program.device);
    timeline.submit(program.commands, 1);
    timeline.signal(1);
    while (!folder.read(log).contains("10488")) std::this_thread::yield();
    EXPECT_SILENT(program.take());
    EXPECT_EQ(traps, 0);
    kit::check(vkDeviceWaitIdle(program.device.handle));
  }

  static inline volatile sig_atomic_t traps = 0;
  TemporaryFolder folder;
  std::string log = folder.path / "log.txt";
};

TEST_F(Delivery, LogIsWrittenAtOnceAndCallbacksAndBreakWaitForACall) {
  traps = 0;
  const auto previous = std::signal(SIGTRAP, [](int) { traps = 1; });
  Program program(logging({{"debug_action", "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK"}}));
  submitFaultAndAwaitLog(program);
  std::signal(SIGTRAP, previous);
  EXPECT_ONLY(program.take(), "10488");
  EXPECT_EQ(traps, 1);
}

TEST_F(Delivery, FloodIsCutShortButLoggedAndHidesNoOtherFault) {
  constexpr size_t kBuilds = 200;
  Program program(logging());
  const Operation& flooding = program.clusters(kComputeSizes);
  flooding.record<ClusterRecord>(0).clusterID = UINT32_MAX;
  const Operation& last = program.clusters(kComputeSizes);
  last.record<ClusterRecord>(0).indexType = 0;
  const std::string label(50'000, 'x');
  program.commands.begin();
  program.commands.beginLabel(label.c_str());
  for (size_t i = 0; i <= kBuilds; ++i) {
    program.commands.build((i < kBuilds ? flooding : last).info);
    program.commands.barrier();
  }
  program.commands.endLabel();
  program.commands.end();
  const Timeline timeline(program.device);
  timeline.submit(program.commands, 1);
  timeline.signal(1);
  kit::check(vkDeviceWaitIdle(program.device.handle));
  const Messages messages = program.take();
  ASSERT_GT(messages.size(), 10U);
  EXPECT_LT(messages.size(), kBuilds);
  EXPECT_TRUE(messages.back().id.ends_with("10491"));
  const std::string logged = folder.read(log);
  EXPECT_EQ(std::ranges::distance(std::views::split(logged, std::string_view("10488 ]"))), kBuilds + 1);
}

TEST_F(Delivery, WarningsNeverUseUpTheLimitOfAnErrorWithTheirId) {
  Choices choices = hostOnly({.extensions = {kFutureExtension}});
  choices.settings["enable_message_limit"] = "true";
  Program program(choices);
  Operation& operation = program.clusters();
  VkBaseInStructure link = {};
  setBits(link.sType, 1'999'999'000);
  operation.info.input.pNext = &link;
  for (int i = 0; i < 12; ++i) {
    const Messages messages = program.query(operation);
    EXPECT_EQ(messages.size(), i < 10 ? 1U : 0U);
    EXPECT_TRUE(std::ranges::none_of(messages, &Message::isError));
  }
  link.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
  const Messages messages = program.query(operation);
  EXPECT_ONLY(messages, "pNext-pNext");
  EXPECT_TRUE(messages.at(0).isError());
}

}  // namespace
}  // namespace clasp::test
