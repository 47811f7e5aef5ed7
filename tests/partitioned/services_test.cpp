// What partitioned builds share with cluster builds: barrier checks, dumps, the loss report, dropping and counts.
#include <nlohmann/json.hpp>

#include "barriers/ordering.h"
#include "base/text.h"
#include "partitioned/fixture.h"
#include "support/environment.h"

namespace clasp::test {
namespace {

TEST(PartitionedServices, Barriers) {
  PartitionedProgram program(partitionsAlone());
  const PartitionedBuild& build = program.build;
  const kit::Commands& commands = program.commands;
  build.set({.writes = {program.write(0)}});
  const std::function<void()> again = [&] { build.record(commands); };
  const std::function<void()> fillRecord = [&] { vkCmdFillBuffer(commands.handle, build.records.handle, 4, 4, 0); };
  const std::function<void()> fillCount = [&] { vkCmdFillBuffer(commands.handle, build.count.handle, 0, 4, 1); };
  for (const auto& first : {again, fillRecord, fillCount}) {
    for (const bool isOrdered : {false, true}) {
      const Messages messages = program.run([&] {
        first();
        if (isOrdered) barrier(commands, kTransferStage | kBuildStage, kBuildStage);
        build.record(commands);
      });
      EXPECT_TRUE(areOnly(messages, std::vector<std::string>(isOrdered ? 0 : 1, kMissing)));
    }
  }
  EXPECT_SILENT(program.run([&] {
    vkCmdFillBuffer(commands.handle, build.records.handle, sizeof(SlotWrite), 4, 0);
    build.record(commands);
  }));
}

TEST(PartitionedServices, ADumpAndTheCounts) {
  const TemporaryFolder folder;
  {
    PartitionedProgram program(partitionsAlone(
        {{"dump_folder", (folder.path / "dumps").string()}, {"report_file", (folder.path / "report").string()}}));
    EXPECT_SILENT(program.apply({.writes = {program.write(1)}}));
    program.build.inPlace();
    EXPECT_ONLY(program.apply({.writes = {program.write(2), program.write(8)}, .updates = {{1, 5}}, .moves = {{2}}}),
                "10568", "dump-written");
  }
  const std::vector files(std::from_range, std::filesystem::directory_iterator(folder.path / "dumps"));
  ASSERT_EQ(files.size(), 1);
  std::vector<nlohmann::json> lines;
  for (const std::string& line : split(folder.read("dumps/" + files[0].path().filename().string()), "\n")) {
    lines.push_back(nlohmann::json::parse(line));
  }
  ASSERT_EQ(lines.size(), 5);
  EXPECT_EQ(lines[0]["input"]["instanceCount"], 8);
  EXPECT_EQ(lines[2]["instanceIndex"], 8);
  EXPECT_EQ(lines[3]["instanceContributionToHitGroupIndex"], 5);
  EXPECT_EQ(lines[4]["partitionIndex"], 2);
  int records = 0;
  for (const std::string& line : split(folder.read("report"), "\n")) {
    records += nlohmann::json::parse(line).value("records", 0);
  }
  EXPECT_EQ(records, 5);
}

TEST(PartitionedServices, TheLossReport) {
  PartitionedProgram program({.simulator = {{"lose_device_at_build", "1"}}});
  program.commands.begin();
  program.commands.build(program.clusters().info);
  program.commands.barrier();
  program.build.record(program.commands);
  program.commands.end();
  kit::check(program.commands.submit());
  EXPECT_EQ(vkDeviceWaitIdle(program.device.handle), VK_ERROR_DEVICE_LOST);
  const Messages messages = program.take();
  EXPECT_ONLY(messages, "CLASP-device-lost");
  EXPECT_SAYS(messages, "not started: partitioned build #2");
  EXPECT_SAYS(messages, "8 slots, in 4 partitions");
}

TEST(PartitionedServices, AnInvalidBuildIsDropped) {
  PartitionedProgram program(partitionsAlone({{"drop_invalid_builds", "true"}}));
  if (program.device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) GTEST_SKIP() << "Needs host addresses";
  const auto driversCount = [&] {
    return *std::bit_cast<const uint32_t*>(program.script.operationCountAddress.load());
  };
  EXPECT_SILENT(program.apply({.writes = {program.write(7)}}));
  EXPECT_EQ(driversCount(), 3);
  EXPECT_ONLY(program.apply({.writes = {program.write(8)}}), "10568");
  EXPECT_EQ(driversCount(), 0);
  EXPECT_EQ(program.build.storedCount(), 3);
  program.build.info.scratchData = kNowhere;
  EXPECT_ONLY(program.apply({}), "10558");
  EXPECT_EQ(program.script.builds, 2);
}

}  // namespace
}  // namespace clasp::test
