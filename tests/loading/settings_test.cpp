#include "support/program.h"

namespace clasp::test {
namespace {

/// How many of twenty mistakes are reported shows the value of duplicate_message_limit.
size_t limitIn(Program& program) {
  Operation& operation = program.clusters();
  operation.info.input.sType = {};
  size_t count = 0;
  for (int i = 0; i < 20; ++i) count += program.query(operation).size();
  return count;
}

Choices limited(const std::string& throughApi = "") {
  Choices choices = hostOnly();
  choices.settings.insert({{"enable_message_limit", ""}, {"duplicate_message_limit", throughApi}});
  choices.layers = {kValidation, kSimulator};
  return choices;
}

struct Settings : testing::Test {
  size_t limitWithFile(std::string_view content, const char* problem = nullptr) const {
    folder.write("vk_layer_settings.txt", content);
    Program program(limited());
    const Messages messages = program.take();
    EXPECT_TRUE(problem != nullptr ? areOnly(messages, {"CLASP-setting-invalid"}) : areOnly(messages, {})) << content;
    EXPECT_TRUE(problem == nullptr || anySays(messages, problem)) << content;
    return limitIn(program);
  }

  TemporaryFolder folder;
  ScopedVariable path{"VK_LAYER_SETTINGS_PATH", folder.path};
};

TEST_F(Settings, EnvironmentBeatsFileBeatsApiBeatsDefault) {
  const auto limit = [](const char* throughApi) {
    Program program(limited(throughApi));
    return limitIn(program);
  };
  EXPECT_EQ(limit(""), 10U);
  EXPECT_EQ(limit("0"), 20U);
  EXPECT_EQ(limit("3"), 3U);
  folder.write("vk_layer_settings.txt", "clasp_cluster_validation.duplicate_message_limit = 4\n");
  EXPECT_EQ(limit("3"), 4U);
  const ScopedVariable variable("VK_CLASP_DUPLICATE_MESSAGE_LIMIT", "5");
  EXPECT_EQ(limit("3"), 5U);
}

TEST_F(Settings, TypedValuesThroughTheApi) {
  const VkBool32 no = VK_FALSE;
  const uint32_t tooSmall = 7;
  const VkLayerSettingEXT values[] = {
      {kValidation, "device_checks", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &no},
      {kValidation, "device_memory_budget", VK_LAYER_SETTING_TYPE_UINT32_EXT, 1, &tooSmall}};
  Inbox inbox;
  const auto messenger = kit::Messenger::describe(inbox.callback);
  const VkLayerSettingsCreateInfoEXT chain = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, &messenger, 2, values};
  const kit::Instance instance({kValidation, kSimulator}, &chain);
  EXPECT_SAYS(inbox.take(), "device_memory_budget is \"7\", which is not a whole number from 8 to 4096");
  const kit::Device device(instance, {});
  EXPECT_NE(libraryOf(vkGetDeviceProcAddr(device.handle, "vkQueueSubmit")), "libVkLayer_clasp_validation.so");
}

TEST_F(Settings, MalformedValueGetsOneWarningAndTheDefaultStays) {
  const std::tuple<const char*, std::string, const char*> cases[] = {
      {"VK_CLASP_DUPLICATE_MESSAGE_LIMIT", "abc", "duplicate_message_limit is \"abc\""},
      {"VK_CLASP_DUPLICATE_MESSAGE_LIMIT", "-1", "duplicate_message_limit"},
      {"VK_CLASP_DUPLICATE_MESSAGE_LIMIT", std::string(100'000, '9'), "duplicate_message_limit"},
      {"VK_CLASP_ENABLE_MESSAGE_LIMIT", "maybe", "enable_message_limit"},
      {"VK_CLASP_REPORT_FLAGS", "error,fatal", "report_flags"},
      {"VK_CLASP_MESSAGE_ID_FILTER", "?", "message_id_filter"},
      {"VK_CLASP_LOG_FILENAME", folder.path / "absent/log.txt", "log_filename"}};
  for (const auto& [name, value, said] : cases) {
    const ScopedVariable variable(name, value);
    Program program(limited());
    const Messages messages = program.take();
    EXPECT_ONLY(messages, "CLASP-setting-invalid");
    EXPECT_SAYS(messages, said);
    EXPECT_EQ(limitIn(program), 10U);
  }
}

TEST_F(Settings, FilesAsPeopleSaveThem) {
  for (const char* content :
       {"clasp_cluster_validation.duplicate_message_limit=2",
        "# note\r\n\r\nclasp_cluster_validation.duplicate_message_limit = 2\r\n",
        "\uFEFFclasp_cluster_validation.duplicate_message_limit = 2\n",
        " \tclasp_cluster_validation.duplicate_message_limit\t=  2  # why\n",
        "CLASP_Cluster_Validation.Duplicate_Message_Limit = \"2\"\n",
        "khronos_validation.anything = 1\nclasp_cluster_validation.duplicate_message_limit = 0x2\n"}) {
    EXPECT_EQ(limitWithFile(content), 2U) << content;
  }
  EXPECT_EQ(limitWithFile("clasp_cluster_validation.enable_message_limit = FALSE\r\n"), 20U);
}

TEST_F(Settings, FilesThatCannotBeUsedSayWhy) {
  using namespace std::string_view_literals;
  EXPECT_EQ(limitWithFile("\xFF\xFE"
                          "c\0l\0a\0"sv,
                          "UTF-16"),
            10U);
  EXPECT_EQ(limitWithFile("clasp_cluster_validation.duplicate_limit = 2\n", "no such setting"), 10U);
  EXPECT_EQ(limitWithFile("\nclasp_cluster_validation.duplicate_message_limit: 2\n", "Line 2"), 10U);
  EXPECT_EQ(limitWithFile("clasp.duplicate_message_limit = 2\n", "write it as clasp_cluster_validation.KEY"), 10U);
  EXPECT_EQ(limitWithFile("clasp_cluster_simulator.execute_builds = false\n"), 10U);
}

TEST_F(Settings, PathThatDoesNotExistGetsAWarning) {
  const ScopedVariable absent("VK_LAYER_SETTINGS_PATH", folder.path / "absent");
  EXPECT_SAYS(Program(limited()).take(), "absent, which does not exist");
}

TEST_F(Settings, UntickingEverySeverityLogsNothing) {
  const auto logWith = [&](const std::string& flags) {
    const std::string log = folder.path / ("log-" + flags);
    folder.write("vk_layer_settings.txt", std::format("clasp_cluster_validation.log_filename = {}\n"
                                                      "clasp_cluster_validation.report_flags = {}\n",
                                                      log, flags));
    Program program(limited());
    EXPECT_EQ(limitIn(program), 10U);
    return folder.read(log);
  };
  EXPECT_NE(logWith("error"), "");
  EXPECT_EQ(logWith(""), "");
}

}  // namespace
}  // namespace clasp::test
