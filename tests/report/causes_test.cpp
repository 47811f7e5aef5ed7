// Messages that lead to the fix: one cause first, its consequences folded, and the arithmetic.
#include <random>
#include <set>

#include "support/environment.h"
#include "support/program.h"

namespace clasp::test {
namespace {

/// Returns the first message, after checking that the others are folded under it, one for each ID.
Messages causeOf(const Messages& messages) {
  std::set<std::string> ids;
  for (const Message& message : std::span(messages).subspan(std::min<size_t>(messages.size(), 1))) {
    EXPECT_TRUE(message.text.contains("probably follows from " + messages[0].id)) << message.text;
    EXPECT_FALSE(message.text.contains('\n'));
    EXPECT_TRUE(ids.insert(message.id).second);
  }
  return messages.empty() ? messages : Messages{messages[0]};
}

struct Misreading : testing::Test {
  void expectCause(const Operation& operation, std::string_view words) {
    const Messages cause = causeOf(program.run(operation));
    EXPECT_ONLY(cause, "CLASP-records-misread");
    EXPECT_SAYS(cause, words);
  }

  void spread(Operation& operation, size_t stride, size_t start) const {
    const size_t bytes = operation.info.srcInfosArray.stride;
    std::ranges::fill(spare.as<std::byte>(), std::byte{0});
    for (size_t i = 0; i < operation.length(); ++i) {
      std::ranges::copy(operation.records.as<std::byte>().subspan(i * bytes, bytes),
                        &spare.as<std::byte>()[start + i * stride]);
    }
    operation.info.srcInfosArray = {spare.address, 0};
  }

  Program program;
  kit::Buffer spare{program.device, 1 << 16, kit::kAnyUse, "spare"};
  Operation& clusters = program.clusters(kImplicit, {.clusters = 40});
};

TEST_F(Misreading, Stride) {
  spread(clusters, 72, 0);
  expectCause(clusters,
              "a stride of 72, the size of a template's record, but pCommandInfos->srcInfosArray.stride is 0");
  clusters.info.srcInfosArray.stride = 72;
  EXPECT_SILENT(program.run(clusters));
  Operation& instantiation = program.instantiation(program.execute(program.templates(kImplicit, {.clusters = 40})));
  spread(instantiation, 40, 0);
  expectCause(instantiation, "a stride of 40");
}

TEST_F(Misreading, RecordType) {
  Operation& instantiation = program.instantiation(program.execute(program.templates(kImplicit, {.clusters = 40})));
  instantiation.info.srcInfosArray = {clusters.records.address, 0};
  expectCause(instantiation, "They do as VkClusterAccelerationStructureBuildTriangleClusterInfoNV, but");
}

TEST_F(Misreading, Start) {
  spread(clusters, 64, 8);
  expectCause(clusters, "from 8 bytes further on");
}

TEST_F(Misreading, NeverWritten) {
  std::ranges::fill(clusters.records.as<uint32_t>(), 0xCDCDCDCD);
  expectCause(clusters, "Every word of them is 0xcdcdcdcd");
  std::ranges::generate(clusters.records.as<uint32_t>(), [random = std::mt19937(1)] mutable { return random(); });
  expectCause(clusters, "No other stride or record type fits");
}

TEST_F(Misreading, OneWrongFieldInEveryRecordIsNoMisreading) {
  for (ClusterRecord& record : clusters.records.as<ClusterRecord>()) record.indexType = 0;
  const Messages messages = program.run(clusters);
  EXPECT_ONLY(messages, "10491", "10491", "10491");
  EXPECT_SAYS(messages, "This command has 37 more of the same. This is cluster build #1.");
}

TEST_F(Misreading, AnAddressThatPassesForCountsIsNoOtherType) {
  const Operation& instantiation = program.instantiation(program.execute(program.templates()));
  // Read as a cluster's record, these low bits are one triangle, three vertices and 1-byte indices.
  for (size_t i = 0; i < 4; i += 2) {
    instantiation.record<InstantiateRecord>(i).clusterTemplateAddress = 1 | 3 << 9 | 1 << 24;
  }
  EXPECT_ONLY(program.run(instantiation), "clusterTemplateAddress-parameter", "clusterTemplateAddress-parameter");
}

TEST(Folding, WhatUsesABadBuildIsFoldedAndStillCounted) {
  const TemporaryFolder folder;
  Program program({.settings = {{"report_file", (folder.path / "report").string()}}});
  const Operation& clusters = program.clusters(kImplicit, {.clusters = 40});
  const Operation& bottomLevel = program.bottomLevel(clusters);
  for (size_t i = 10; i < 30; ++i) clusters.record<ClusterRecord>(i).indexType = 0;
  EXPECT_ONLY(program.run(clusters), "10491", "10491", "10491");
  const Messages messages = program.run(bottomLevel);
  EXPECT_ONLY(messages, "CLASP-reference-null");
  EXPECT_SAYS(messages, "indexType-10491 in cluster build #1");
  EXPECT_TRUE(folder.read("report").contains(R"("count":18,"follows":"VUID-)"));

  // This one has nothing to do with it.
  clusters.address(0) += 128;
  const Messages own = program.run(bottomLevel);
  EXPECT_ONLY(own, "CLASP-reference-not-cluster", "CLASP-reference-null");
  for (const Message& message : own) EXPECT_EQ(message.text.contains("follows"), message.id.ends_with("null"));
}

TEST(Wording, OverrunsShowTheirArithmetic) {
  Program program;
  Operation& clusters = program.clusters();
  clusters.record<ClusterRecord>(3).vertexBufferStride = 16;
  Messages messages = program.run(clusters);
  EXPECT_ONLY(messages, "CLASP-vertices-overrun");
  EXPECT_SAYS(messages, "leaves 72 bytes in the buffer, but 92 are needed for 6 elements: 5 x a stride of 16, plus 12");
  EXPECT_SAYS(messages, "(CLASP-vertices-overrun)");
  clusters.info.srcInfosCount = 0;
  clusters.info.dstSizesArray.stride = 8;
  messages = program.record(clusters);
  EXPECT_ONLY(messages, "CLASP-array-overrun");
  EXPECT_SAYS(messages, "28 are needed for 4 elements: 3 x a stride of 8, plus 4");
}

TEST(Wording, ValuesThatAreNoAddress) {
  Program program;
  Operation& clusters = program.clusters(kExplicit);
  clusters.address(1) = 0;
  clusters.record<ClusterRecord>(2).indexBuffer = 24;
  Messages messages = program.run(clusters);
  EXPECT_ONLY(messages, "12382", "indexBuffer-parameter");
  EXPECT_SAYS(messages, "is 0, but this command needs memory there");
  EXPECT_SAYS(messages, "looks like an offset");
  clusters.info.srcInfosCount = 8;
  messages = program.record(clusters);
  EXPECT_ONLY(messages, "srcInfosCount-parameter");
  EXPECT_SAYS(messages, "the address of the count");
}

}  // namespace
}  // namespace clasp::test
