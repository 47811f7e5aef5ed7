#include <nlohmann/json.hpp>

#include <set>

#include "base/text.h"
#include "support/environment.h"
#include "support/program.h"

namespace clasp::test {
namespace {

using Json = nlohmann::json;
using Position = std::array<float, 3>;

struct Dumps : testing::Test {
  Program& start(SettingValues settings, SettingValues simulator = {}) {
    settings.insert({"dump_folder", (folder.path / "made").string()});
    program.emplace(Choices{.settings = settings, .simulator = std::move(simulator)});
    return *program;
  }

  /// The file of a build's first execution, or nothing.
  std::string file(int build, std::string_view extension) const {
    for (const auto& entry : std::filesystem::directory_iterator(folder.path / "made")) {
      const std::string name = entry.path().filename().string();
      if (name.starts_with(std::format("build-{}.run-1.", build)) && name.ends_with(extension)) {
        return folder.read("made/" + name);
      }
    }
    return "";
  }

  std::vector<Json> lines(int build) const {
    std::vector<Json> parsed;
    for (const std::string& line : split(file(build, ".jsonl"), "\n")) parsed.push_back(Json::parse(line));
    return parsed;
  }

  /// Each corner of each face, and the number of colours.
  std::pair<std::vector<Position>, size_t> mesh(int build) const {
    struct Vertex {
      Position position;
      uint32_t colour;
      uint32_t record;
    };
    const std::string text = file(build, ".ply");
    const size_t count = std::stoul(text.substr(text.find("element vertex ") + 15));
    const size_t body = text.find("end_header\n") + 11;
    std::vector<Vertex> vertices(count);
    text.copy(reinterpret_cast<char*>(vertices.data()), count * sizeof(Vertex), body);
    std::vector<Position> corners;
    std::set<uint32_t> colours;
    for (size_t at = body + count * sizeof(Vertex); at < text.size(); at += 13) {
      std::array<uint32_t, 3> face{};
      text.copy(reinterpret_cast<char*>(face.data()), sizeof face, at + 1);
      for (const uint32_t index : face) {
        corners.push_back(vertices.at(index).position);
        colours.insert(vertices[index].colour);
      }
    }
    return {corners, colours.size()};
  }

  /// Numbers the vertices, and returns the corners of the builders' strips.
  static std::vector<Position> numberVertices(const Operation& operation) {
    const auto vertices = operation.vertices->as<Position>();
    for (size_t i = 0; i < vertices.size(); ++i) vertices[i] = {static_cast<float>(i), 1, -2};
    std::vector<Position> corners(48);
    for (size_t i = 0; i < corners.size(); ++i) corners[i] = vertices[i / 12 * 6 + i % 12 / 3 + i % 3];
    return corners;
  }

  TemporaryFolder folder;
  std::optional<Program> program;
};

TEST_F(Dumps, ByDefaultOnlyBuildsWithFindings) {
  const Operation& clusters = start({}).clusters();
  const std::vector<Position> corners = numberVertices(clusters);
  EXPECT_SILENT(program->run(clusters));
  EXPECT_EQ(file(1, ".jsonl"), "");
  clusters.record<ClusterRecord>(2).clusterID = UINT32_MAX;
  program->device.name(VK_OBJECT_TYPE_BUFFER, clusters.indices->handle, "a \"name\"\n\xFF");
  EXPECT_ONLY(program->run(clusters), "10488", "CLASP-dump-written");
  const std::vector<Json> dump = lines(2);
  ASSERT_EQ(dump.size(), 5);
  EXPECT_EQ(dump[0]["version"], 1);
  EXPECT_EQ(dump[0]["input"]["vertexFormat"], "VK_FORMAT_R32G32B32_SFLOAT");
  EXPECT_EQ(dump[0]["scratchData"]["buffer"], "scratch");
  EXPECT_EQ(dump[3]["clusterID"], UINT32_MAX);
  EXPECT_EQ(dump[2]["indexBuffer"]["buffer"], "a \"name\"\n\uFFFD");
  EXPECT_EQ(dump[2]["indexBuffer"]["offset"], 12);
  EXPECT_EQ(dump[2]["indices"], Json({0, 1, 2, 1, 2, 3, 2, 3, 4, 3, 4, 5}));
  EXPECT_EQ(dump[2]["dstAddress"]["offset"], clusters.address(1) - clusters.objects->address);
  EXPECT_EQ(dump[2]["dstSize"], clusters.size(1));
  EXPECT_EQ(mesh(2), std::pair(corners, size_t{4}));
}

TEST_F(Dumps, InstantiationsOfMovedTemplatesHaveTheirTriangles) {
  const Operation& templates = start({{"dump_builds", "Skin, 4-4"}}).execute(program->templates());
  Operation& moved = program->execute(program->move(templates));
  moved.triangles = templates.triangles;
  const Operation& instantiation = program->instantiation(moved);
  const std::vector<Position> corners = numberVertices(instantiation);
  instantiation.record<InstantiateRecord>(0).clusterIdOffset = 5;
  const Messages messages = program->run([&] {
    program->commands.beginLabel("skin");
    program->commands.build(instantiation.info);
    program->commands.endLabel();
  });
  EXPECT_ONLY(messages, "CLASP-dump-written");
  EXPECT_EQ(mesh(3), std::pair(corners, size_t{4}));
  EXPECT_EQ(lines(3).at(1)["clusterID"], Builders::kFirstClusterId + 5);
  EXPECT_ONLY(program->run(program->bottomLevel(instantiation)), "CLASP-dump-written");
  EXPECT_EQ(lines(4).at(2)["references"][1]["address"], std::format("{:#x}", instantiation.address(3)));
  EXPECT_EQ(file(4, ".ply") + file(1, ".jsonl") + file(2, ".jsonl"), "");
}

TEST_F(Dumps, EveryOperationInEveryMode) {
  start({{"dump_builds", "all"}}).inbox.tolerated = {"CLASP-dump-written"};
  int builds = 0;
  for (const Op op : kOps) {
    for (const Mode mode : kModes) {
      const Operation& operation = program->any(op, mode);
      EXPECT_SILENT(program->run(operation));
      builds += op == kCluster || op == kTemplate ? 1 : 2;
      const std::vector<Json> dump = lines(builds);
      ASSERT_EQ(dump.size(), operation.length() + 1);
      EXPECT_EQ(dump.back()["dstSize"], operation.size(operation.length() - 1));
      EXPECT_EQ(dump.back().contains("dstAddress"), mode != kComputeSizes);
    }
  }
}

TEST_F(Dumps, AFindingFromTheOutputsStillGetsTheRecords) {
  const Operation& clusters = start({}).clusters(kExplicit);
  clusters.address(1) = clusters.address(0) + 128;
  EXPECT_ONLY(program->run(clusters), "12315", "CLASP-dump-written");
  EXPECT_EQ(lines(1).at(2)["dstAddress"]["offset"], 128);
  EXPECT_EQ(mesh(1).first.size(), 48);
}

TEST_F(Dumps, WhatCannotBeReadIsLeftOut) {
  const Operation& clusters = start({}).clusters();
  clusters.record<ClusterRecord>(0).indexBuffer = kNowhere;
  clusters.record<ClusterRecord>(3).vertexBuffer += 12;
  EXPECT_ONLY(program->run(clusters), "indexBuffer-parameter", "CLASP-vertices-overrun", "CLASP-dump-written");
  EXPECT_TRUE(lines(1).at(1)["indices"][0].is_null());
  EXPECT_TRUE(lines(1).at(1)["indexBuffer"]["buffer"].is_null());
  EXPECT_EQ(mesh(1).first.size(), 3 * (4 + 4 + 3));
}

TEST_F(Dumps, TheLimitCutsAndSaysSo) {
  const Operation& clusters = start({{"dump_builds", "all"}, {"dump_limit", "1"}}).clusters(kImplicit, {1000, 8, 10});
  Messages messages = program->run(clusters);
  EXPECT_ONLY(messages, "CLASP-dump-written", "CLASP-dump-incomplete");
  EXPECT_SAYS(messages, "has 1000 of 1000 records, and lacks the triangles or references of 630");
  EXPECT_EQ(lines(1).at(0)["contents_cut"], 630);
  for (int i = 0; i < 4; ++i) messages = program->run(clusters);
  EXPECT_ONLY(messages, "CLASP-dump-incomplete");
  EXPECT_SAYS(messages, "Later builds are not dumped");
}

TEST_F(Dumps, TheBuildThatLostTheDeviceHasItsInputs) {
  const Operation& clusters = start({}, {{"lose_device_at_build", "1"}}).clusters();
  clusters.record<ClusterRecord>(1).indexType = 3;
  program->commands.begin();
  program->commands.build(clusters.info);
  program->commands.end();
  kit::check(program->commands.submit());
  EXPECT_EQ(vkDeviceWaitIdle(program->device.handle), VK_ERROR_DEVICE_LOST);
  EXPECT_ONLY(program->take(), "10491", "CLASP-dump-written", "CLASP-device-lost");
  EXPECT_EQ(lines(1).at(0)["finished"], false);
  EXPECT_EQ(lines(1).at(2)["indexType"], 3);
}

TEST_F(Dumps, AFolderThatCannotBeMadeIsNamed) {
  EXPECT_ONLY(start({{"dump_folder", folder.write("file", "") + "/below"}}).take(), "CLASP-dump-incomplete");
  EXPECT_SILENT(program->run(program->clusters()));
}

}  // namespace
}  // namespace clasp::test
