// Messages look and behave like those of Khronos' layer.
#include <csignal>

#include "support/program.h"

namespace clasp::test {
namespace {

constexpr const char* kModeRule = "VUID-VkClusterAccelerationStructureInputInfoNV-opMode-parameter";

void queryWithBadMode(const kit::Device& device) {
  Builders builders(device);
  Operation& operation = builders.clusters();
  setBits(operation.info.input.opMode, 9);
  KIT_COMMAND(device, vkGetClusterAccelerationStructureBuildSizesNV)
  (device.handle, &operation.info.input, &operation.needs);
}

Messages badModeWith(const SettingValues& settings, std::vector<const char*> layers = kWithoutKhronos) {
  Choices choices = hostOnly();
  choices.settings.insert(settings.begin(), settings.end());
  choices.layers = std::move(layers);
  Program program(choices);
  queryWithBadMode(program.device);
  return program.take();
}

std::string printedBy(const std::function<void()>& work) {
  testing::internal::CaptureStdout();
  work();
  return testing::internal::GetCapturedStdout();
}

TEST(Message, HasTheIdNumberAndQuotationThatKhronosGives) {
  const Message ours = badModeWith({}).at(0);
  const Message theirs = badModeWith({}, {kKhronos, kSimulator}).at(0);
  EXPECT_EQ(ours.id, kModeRule);
  EXPECT_EQ(std::tie(ours.id, ours.number, ours.severity), std::tie(theirs.id, theirs.number, theirs.severity));
  const auto quotation = [](const Message& message) {
    return message.text.substr(message.text.find("\nThe Vulkan spec"));
  };
  EXPECT_EQ(quotation(ours), quotation(theirs));
  EXPECT_TRUE(
      ours.text.starts_with("vkGetClusterAccelerationStructureBuildSizesNV(): pInfo->opMode is 9, but must be one of "
                            "VK_CLUSTER_ACCELERATION_STRUCTURE_OP_MODE_IMPLICIT_DESTINATIONS_NV (0), "));
}

TEST(Message, HasNamesAndTheLabelsInForceAtRecording) {
  Program program;
  const kit::Commands& commands = program.commands;
  program.device.name(VK_OBJECT_TYPE_COMMAND_BUFFER, commands.handle, "frame {0} %s");
  Operation& operation = program.clusters();
  operation.info.sType = {};
  operation.record<ClusterRecord>(0).clusterID = UINT32_MAX;
  const Messages messages = program.run([&] {
    commands.beginLabel("scene");
    commands.beginLabel("over");
    commands.endLabel();
    commands.beginLabel("clusters");
    commands.build(operation.info);
    commands.endLabel();
    commands.endLabel();
  });
  EXPECT_ONLY(messages, "sType-sType", "10488");
  for (const Message& message : messages) {
    EXPECT_EQ(message.labels, (std::vector<std::string>{"clusters", "scene"}));
    EXPECT_EQ(message.objectNames.at(0), "frame {0} %s");
  }
  EXPECT_EQ(messages.at(1).objectNames.at(1), "records");
  program.device.name(VK_OBJECT_TYPE_COMMAND_BUFFER, commands.handle, nullptr);
  EXPECT_EQ(program.record(operation).at(0).objectNames.at(0), "");
}

TEST(Message, IsPrintedOnlyWhenTheProgramHasNoCallback) {
  const kit::Instance instance({kValidation, kSimulator});
  const kit::Device device(instance, {});
  const std::string printed = printedBy([&] { queryWithBadMode(device); });
  EXPECT_TRUE(printed.starts_with(std::format("Validation Error: [ {} ] | MessageID = 0x", kModeRule))) << printed;
  EXPECT_NE(printed.find("\nObjects: 1\n    [0] VkDevice 0x"), std::string::npos);
  EXPECT_EQ(printedBy([] { badModeWith({}); }), "");
}

TEST(Message, ReachesLegacyCallbacks) {
  const kit::Instance instance({kValidation, kSimulator});
  const kit::Device device(instance, {});
  std::vector<std::string> heard;
  const auto hear = [](VkDebugReportFlagsEXT, VkDebugReportObjectTypeEXT, uint64_t, size_t, int32_t, const char*,
                       const char* text, void* list) -> VkBool32 {
    static_cast<std::vector<std::string>*>(list)->emplace_back(text);
    return VK_FALSE;
  };
  const VkDebugReportCallbackCreateInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_REPORT_CALLBACK_CREATE_INFO_EXT, nullptr,
                                                   VK_DEBUG_REPORT_ERROR_BIT_EXT, hear, &heard};
  VkDebugReportCallbackEXT callback = VK_NULL_HANDLE;
  kit::check(
      KIT_INSTANCE_COMMAND(instance, vkCreateDebugReportCallbackEXT)(instance.handle, &info, nullptr, &callback));
  EXPECT_EQ(printedBy([&] { queryWithBadMode(device); }), "");
  KIT_INSTANCE_COMMAND(instance, vkDestroyDebugReportCallbackEXT)(instance.handle, callback, nullptr);
  EXPECT_NE(printedBy([&] { queryWithBadMode(device); }), "");
  ASSERT_EQ(heard.size(), 1U);
  EXPECT_NE(heard[0].find("pInfo->opMode is 9"), std::string::npos);
}

TEST(Message, CanBeMutedByIdOrNumber) {
  const auto number = static_cast<uint32_t>(badModeWith({}).at(0).number);
  for (const std::string& entry : {std::string(kModeRule), std::format("{:#x}", number), std::to_string(number)}) {
    EXPECT_SILENT(badModeWith({{"message_id_filter", "VUID-other-00001," + entry}}));
  }
  EXPECT_ONLY(badModeWith({{"message_id_filter", "VUID-other-00001"}}), kModeRule);
}

TEST(Message, CallThatTheDriverCannotSurviveIsWithheldEvenWhenMuted) {
  Program program(
      {.settings = {{"message_id_filter", "VUID-VkClusterAccelerationStructureInputInfoNV-opType-parameter"}}});
  Operation& operation = program.clusters();
  setBits(operation.info.input.opType, 9);
  EXPECT_SILENT(program.record(operation));
  EXPECT_EQ(program.script.builds, 0);
}

TEST(DebugAction, LogsAsWellAsCallingBack) {
  const SettingValues logs = {{"debug_action", "VK_DBG_LAYER_ACTION_LOG_MSG"}};
  EXPECT_NE(printedBy([&] { EXPECT_ONLY(badModeWith(logs), kModeRule); }), "");
  EXPECT_EQ(printedBy([&] { badModeWith({*logs.begin(), {"report_flags", "warn"}}); }), "");
}

TEST(DebugAction, LogFileKeepsEveryInstanceOfTheProcess) {
  const TemporaryFolder folder;
  const std::string path = folder.write("a:b,c d.txt", "stale");
  badModeWith({{"log_filename", path}});
  const std::string once = folder.read(path);
  EXPECT_TRUE(once.starts_with("Validation Error"));
  badModeWith({{"log_filename", path}});
  EXPECT_GT(folder.read(path).size(), once.size() * 3 / 2);
}

TEST(DebugAction, FailSkipsTheCall) {
  Program program({.settings = {{"debug_action", "VK_DBG_LAYER_ACTION_FAIL"}}});
  queryWithBadMode(program.device);
  EXPECT_ONLY(program.take(), kModeRule);
  EXPECT_EQ(program.script.queries, 1);
}

TEST(DebugAction, BreakRaisesATrap) {
  static volatile sig_atomic_t traps = 0;
  const auto previous = std::signal(SIGTRAP, [](int) { traps = 1; });
  badModeWith({{"debug_action", "VK_DBG_LAYER_ACTION_BREAK"}});
  std::signal(SIGTRAP, previous);
  EXPECT_EQ(traps, 1);
}

}  // namespace
}  // namespace clasp::test
