// The records of BLAS builds, as far as they can be judged without history.
#include "support/program.h"

namespace clasp::test {
namespace {

struct BottomLevelRecords : testing::Test {
  Messages run() { return program.run(operation); }

  Program program;
  Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 2000}));
  Operation& operation = program.bottomLevel(clusters);
  BottomLevelRecord& second = operation.record<BottomLevelRecord>(1);
};

TEST_F(BottomLevelRecords, ReferencesAreUniqueWithinOneStructure) {
  clusters.address(1500) = clusters.address(3);
  EXPECT_SILENT(run());
  clusters.address(1999) = clusters.address(1002);
  const Messages messages = run();
  EXPECT_ONLY(messages, "clusterReferences-10484");
  EXPECT_SAYS(messages, "srcInfosArray[1].clusterReferences[999]");
  EXPECT_SAYS(messages, "the same as element 2");
}

TEST_F(BottomLevelRecords, ReferencesAreUniqueWithinStructuresOfEverySize) {
  for (const uint32_t each : {2U, 15U, 16U, 17U, 32U, 33U, 64U, 65U, 256U, 257U}) {
    const Operation& many = program.bottomLevel(clusters, kImplicit, 2000 / each);
    const uint32_t references = many.record<BottomLevelRecord>(0).clusterReferencesCount;
    EXPECT_SILENT(program.run(many));
    const Change repeat(clusters.address(2 * references - 1), clusters.address(references));
    EXPECT_ONLY(program.run(many), "10484") << references;
  }
}

TEST_F(BottomLevelRecords, ArrayMustBeInABuffer) {
  second.clusterReferences += 4;
  EXPECT_ONLY(run(), "clusterReferences-10485");
  second.clusterReferences = kNowhere;
  EXPECT_ONLY(run(), "clusterReferences-parameter");
}

TEST_F(BottomLevelRecords, Stride) {
  second.clusterReferencesStride = 7;
  EXPECT_ONLY(run(), "clusterReferencesStride-10486");
  second.clusterReferencesStride = 16;
  second.clusterReferencesCount = 500;
  EXPECT_SILENT(run());
}

TEST_F(BottomLevelRecords, CountsAgainstTheInput) {
  operation.record<BottomLevelRecord>(0).clusterReferencesCount = 1001;
  second.clusterReferencesCount = 999;
  Messages messages = run();
  EXPECT_ONLY(messages, "input-12323");
  EXPECT_SAYS(messages, "maxClusterCountPerAccelerationStructure is 1000");

  operation.record<BottomLevelRecord>(0).clusterReferencesCount = 1000;
  operation.bottomLevel.maxTotalClusterCount = 1999;
  EXPECT_SILENT(run());
  second.clusterReferencesCount = 1000;
  messages = run();
  EXPECT_ONLY(messages, "input-12323");
  EXPECT_SAYS(messages, "2000 cluster references in all");
}

TEST_F(BottomLevelRecords, ReferencesMustBeInBuffers) {
  clusters.address(5) = 0;
  const Messages messages = run();
  EXPECT_ONLY(messages, "CLASP-reference-null");
  EXPECT_FALSE(messages.at(0).isError());
  clusters.address(5) = kNowhere;
  EXPECT_ONLY(run(), "CLASP-reference-invalid");
}

TEST_F(BottomLevelRecords, SizesMayBeComputedBeforeTheClustersAreBuilt) {
  EXPECT_SILENT(program.run(program.bottomLevel(program.clusters(kExplicit), kComputeSizes)));
}

}  // namespace
}  // namespace clasp::test
