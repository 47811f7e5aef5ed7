#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include <csignal>

#include "support/program.h"

namespace clasp::test {
namespace {

struct ReportFile : testing::Test {
  std::vector<nlohmann::json> events(const std::string& kind) const {
    std::vector<nlohmann::json> found;
    std::istringstream lines(folder.read(path));
    for (std::string line; std::getline(lines, line);) {
      const auto event = nlohmann::json::parse(line);
      EXPECT_EQ(event.at("version"), 1);
      if (event.at("event") == kind) found.push_back(event);
    }
    return found;
  }

  uint64_t sum(const std::string& kind, const char* member) const {
    uint64_t total = 0;
    for (const auto& event : events(kind)) total += event.at(member).get<uint64_t>();
    return total;
  }

  TemporaryFolder folder;
  std::string path = folder.path / "report.jsonl";
};

TEST_F(ReportFile, HasExactCountsDespiteTheDuplicateLimit) {
  {
    Program program({{{"report_file", path}, {"enable_message_limit", "true"}, {"duplicate_message_limit", "2"}}});
    const Operation& operation = program.clusters(kImplicit, {.clusters = 50});
    for (ClusterRecord& record : operation.records.as<ClusterRecord>()) record.clusterFlags = 8;
    const Messages messages = program.run(operation);
    EXPECT_ONLY(messages, "clusterFlags-parameter", "clusterFlags-parameter");
    EXPECT_SAYS(messages, "last time");
    for (int i = 1; i < 300; ++i) EXPECT_SILENT(program.resubmit());
  }
  EXPECT_EQ(sum("finding", "count"), 15000U);
  EXPECT_EQ(sum("checked", "queries"), 1U);
  EXPECT_EQ(sum("checked", "builds_recorded"), 1U);
  EXPECT_EQ(sum("checked", "builds_executed"), 300U);
  EXPECT_EQ(sum("checked", "records"), 15000U);
  EXPECT_EQ(events("instance").size(), 1U);
  EXPECT_EQ(events("device").at(0).at("active"), true);
}

TEST_F(ReportFile, KeepsLabelsAsText) {
  Program program({.settings = {{"report_file", path}}, .layers = kWithoutKhronos});
  Operation& operation = program.clusters();
  operation.record<ClusterRecord>(3).indexType = 0;
  program.run([&] {
    program.commands.beginLabel("\"}\n\\ é \xFF");
    program.commands.build(operation.info);
    program.commands.endLabel();
  });
  const auto finding = events("finding").at(0);
  EXPECT_EQ(finding.at("labels").at(0), "\"}\n\\ é \uFFFD");
  EXPECT_EQ(finding.at("record"), 3);
  EXPECT_EQ(finding.at("cluster_id"), 103);
}

TEST_F(ReportFile, ThatCannotBeWrittenFailsTheInstance) {
  for (const std::string& bad : {std::string(folder.path / "absent/report"), std::string("/dev/full")}) {
    Inbox inbox;
    LayerSettings settings({{"report_file", bad}}, {});
    const auto messenger = kit::Messenger::describe(inbox.callback);
    EXPECT_THROW(kit::Instance({kValidation}, settings.chain(&messenger)), kit::Error);
    EXPECT_ONLY(inbox.take(), "CLASP-report-unwritable");
  }
}

TEST_F(ReportFile, ThatFillsUpIsSaidOnceAndLosesItsMarker) {
  Choices choices = hostOnly();
  choices.settings["report_file"] = path;
  const std::string marker = folder.write(path + ".intact", "");
  Program program(choices);
  Operation& operation = program.clusters();
  operation.info.input.sType = {};

  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full = {std::filesystem::file_size(path), usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const Messages messages[] = {program.query(operation), program.query(operation)};
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_ONLY(messages[0], "CLASP-report-unwritable", "sType-sType");
  EXPECT_ONLY(messages[1], "sType-sType");
  EXPECT_FALSE(std::filesystem::exists(marker));
}

}  // namespace
}  // namespace clasp::test
