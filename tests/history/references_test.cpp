// What the ledger says is at a BLAS's references.
#include "support/program.h"

namespace clasp::test {
namespace {

struct References : testing::Test {
  /// Builds one object at an offset in the pool.
  void buildAt(Operation& operation, VkDeviceAddress address, const char* label) {
    operation.address(0) = address;
    EXPECT_SILENT(program.run([&] {
      program.commands.beginLabel(label);
      program.commands.build(operation.info);
      program.commands.endLabel();
    }));
  }

  Messages refer(VkDeviceAddress address) {
    cluster.address(0) = address;
    return program.run(bottomLevel);
  }

  Program program;
  kit::Buffer pool{program.device, 1 << 20, kit::kAnyUse, "pool"};
  Operation& cluster = program.clusters(kExplicit, {.clusters = 1});
  Operation& pattern = program.templates(kExplicit, {.clusters = 1});
  Operation& bottomLevel = program.bottomLevel(cluster, kImplicit, 1);
};

TEST_F(References, OtherKindsOfObject) {
  buildAt(pattern, pool.address, "load templates");
  Messages messages = refer(pool.address);
  EXPECT_ONLY(messages, "CLASP-reference-not-cluster");
  EXPECT_SAYS(messages, "it holds a 128-byte template from");
  EXPECT_SAYS(messages, "load templates");
  messages = refer(bottomLevel.address(0));
  EXPECT_ONLY(messages, "CLASP-reference-not-cluster");
  EXPECT_SAYS(messages, "1536-byte BLAS");
}

TEST_F(References, InsideAndAfterACluster) {
  buildAt(cluster, pool.address, "stream in");
  EXPECT_SILENT(refer(pool.address));
  Messages messages = refer(pool.address + 256);
  EXPECT_ONLY(messages, "CLASP-reference-not-cluster");
  EXPECT_SAYS(messages, "256 bytes into a 384-byte cluster");
  messages = refer(pool.address + 384);
  EXPECT_ONLY(messages, "CLASP-object-missing");
  EXPECT_SAYS(messages, "nothing was built there");
  EXPECT_FALSE(messages.at(0).isError());
  EXPECT_ONLY(refer(pool.address + 4096 + 64), "CLASP-reference-not-cluster");
}

TEST_F(References, OverwrittenTail) {
  buildAt(cluster, pool.address, "old");
  buildAt(pattern, pool.address + 384, "neighbour");
  EXPECT_SILENT(refer(pool.address));
  buildAt(pattern, pool.address + 352, "intruder");
  const Messages messages = refer(pool.address);
  EXPECT_ONLY(messages, "CLASP-reference-not-cluster");
  EXPECT_SAYS(messages, "overwritten from byte 352");
  EXPECT_SAYS(messages, "intruder");
  buildAt(cluster, pool.address, "rebuilt");
  EXPECT_SILENT(refer(pool.address));
}

TEST_F(References, OverwrittenHeadAtEveryOffset) {
  // The ledger's bitmap has words of 1 KiB and pages of 32 KiB, and the clusters cross the ends of both.
  const VkDeviceAddress boundary = (pool.address | 0xFFFF) + 1;
  for (VkDeviceAddress address = boundary - 512; address <= boundary + 1280; address += 128) {
    buildAt(cluster, address + 256, "old");
    buildAt(cluster, address, "new");
    EXPECT_SILENT(refer(address));
    EXPECT_ONLY(refer(address + 256), "CLASP-reference-not-cluster");
    buildAt(cluster, address + 256, "newer");
    EXPECT_ONLY(refer(address), "CLASP-reference-not-cluster");
  }
}

TEST_F(References, FreedAndReusedMemory) {
  buildAt(cluster, pool.address, "old");
  pool.destroy();
  const Messages messages = refer(pool.address);
  EXPECT_ONLY(messages, "CLASP-reference-invalid");
  EXPECT_SAYS(messages, "[pool], which was destroyed");

  kit::BareBuffer successor(program.device, pool.size, kit::kAnyUse);
  successor.bind(pool.memory, pool.offset);
  ASSERT_EQ(successor.address, pool.address);
  EXPECT_ONLY(refer(pool.address), "CLASP-reference-not-cluster");
  buildAt(cluster, pool.address, "new");
  EXPECT_SILENT(refer(pool.address));
}

TEST_F(References, SurviveThroughAnAlias) {
  buildAt(cluster, pool.address, "old");
  kit::BareBuffer alias(program.device, pool.size, kit::kAnyUse);
  alias.bind(pool.memory, pool.offset);
  pool.destroy();
  EXPECT_SILENT(refer(pool.address));
}

TEST_F(References, BytesThatSomethingElseChangedAreUnknownNotWrong) {
  buildAt(cluster, pool.address, "original");
  buildAt(pattern, pool.address + 1024, "replaced");
  std::copy_n(pool.as<std::byte>().begin(), 384, pool.as<std::byte>().begin() + 1024);
  const Messages messages = refer(pool.address + 1024);
  EXPECT_ONLY(messages, "CLASP-checks-incomplete");
  EXPECT_EQ(messages.at(0).severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT);
}

TEST_F(References, ProducerAndConsumerShareACommandBuffer) {
  pattern.address(0) = cluster.address(0);
  const auto record = [&](const Operation& first, const Operation& second) {
    return program.run([&] {
      for (const Operation* operation : {&first, &second, &std::as_const(bottomLevel)}) {
        program.commands.build(operation->info);
        program.commands.barrier();
      }
    });
  };
  EXPECT_SILENT(record(pattern, cluster));
  EXPECT_ONLY(record(cluster, pattern), "CLASP-reference-not-cluster");
}

TEST_F(References, AreKnownWithoutAnAddressArray) {
  Operation& unlisted = program.clusters();
  unlisted.info.dstAddressesArray = unlisted.info.dstSizesArray = {};
  program.execute(unlisted);
  EXPECT_SILENT(refer(unlisted.objects->address + 384));
  EXPECT_ONLY(refer(unlisted.objects->address + 512), "CLASP-reference-not-cluster");
}

TEST_F(References, ToWhatAnInvalidCommandMayHaveBuiltAreNotBlamed) {
  Operation& unmeasured = program.clusters();
  unmeasured.info.input.flags = 1U << 30;
  EXPECT_ONLY(program.run(unmeasured), "flags-parameter");
  EXPECT_ONLY(refer(unmeasured.address(1)), "CLASP-checks-incomplete");
}

}  // namespace
}  // namespace clasp::test
