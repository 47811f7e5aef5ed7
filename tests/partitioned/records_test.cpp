// A partitioned build's operations and records, on a device without clusters.
#include <cmath>

#include "partitioned/fixture.h"

namespace clasp::test {
namespace {

struct PartitionedRecords : testing::Test {
  template <typename Field>
  Messages applyWith(Field& field, std::type_identity_t<Field> value) {
    const Change change(field, value);
    return program.apply();
  }
  Messages writeWith(const std::function<void(SlotWrite&)>& change) {
    SlotWrite write = program.write(0);
    change(write);
    return program.apply({.writes = {program.write(1), write}});
  }

  PartitionedProgram program{partitionsAlone()};
  PartitionedBuild& build = program.build;
  VkDeviceAddress bottomLevel = program.ordinary->address;
};

TEST_F(PartitionedRecords, TheList) {
  EXPECT_SILENT(program.apply({.writes = {program.write(0)}}));
  EXPECT_ONLY(applyWith(build.storedCount(), 4), "10546");
  EXPECT_ONLY(applyWith(build.operation(2).opType, build.operation(0).opType), "10564");
  setBits(build.operation(2).opType, 3);
  EXPECT_ONLY(program.apply(), "opType-parameter");
  EXPECT_SILENT(applyWith(build.storedCount(), 2));
  EXPECT_SILENT(applyWith(build.storedCount(), 0));
  build.inPlace();
  EXPECT_SILENT(program.apply({}));
  EXPECT_ONLY(applyWith(build.storedCount(), 0), "no-operations");
}

TEST_F(PartitionedRecords, TheirArrays) {
  build.set({.writes = {program.write(0)}, .moves = {{0}}});
  VkStridedDeviceAddressNV& writes = build.operation(0).argData;
  EXPECT_SILENT(applyWith(writes.strideInBytes, 0));
  EXPECT_SILENT(applyWith(writes.strideInBytes, 112 | VkDeviceSize{1} << 32));
  EXPECT_ONLY(applyWith(writes.strideInBytes, 96), "args-stride");
  EXPECT_ONLY(applyWith(writes.strideInBytes, 108), "args-misaligned");
  EXPECT_SILENT(applyWith(build.operation(2).argData.strideInBytes, 20));
  EXPECT_ONLY(applyWith(writes.startAddress, kNowhere), "startAddress-parameter");
  const VkDeviceAddress last = build.records.address + build.records.size - sizeof(SlotWrite);
  EXPECT_SILENT(applyWith(writes.startAddress, last));
  EXPECT_ONLY(applyWith(writes.startAddress, last + 8), "args-overrun");
  EXPECT_ONLY(applyWith(build.operation(0).argCount, UINT32_MAX), "args-overrun");
  EXPECT_ONLY(applyWith(writes.startAddress, build.scratch.address), "args-overlap");
  EXPECT_ONLY(applyWith(writes.startAddress, build.structures.address + build.room - 256), "args-overlap");
  EXPECT_SILENT(applyWith(writes.startAddress, build.structures.address + build.room));
}

TEST_F(PartitionedRecords, Writes) {
  const auto expectLimit = [&](uint32_t SlotWrite::* field, uint32_t most, const char* id) {
    EXPECT_SILENT(writeWith([&](SlotWrite& write) { write.*field = most; }));
    const Messages messages = writeWith([&](SlotWrite& write) { write.*field = most + 1; });
    EXPECT_ONLY(messages, id);
    EXPECT_SAYS(messages, "In the write operation, argData[1].");
  };
  expectLimit(&SlotWrite::instanceMask, 0xFF, "10566");
  expectLimit(&SlotWrite::instanceContributionToHitGroupIndex, 0xFFFFFF, "10567");
  expectLimit(&SlotWrite::instanceIndex, 7, "10568");
  expectLimit(&SlotWrite::partitionIndex, 3, "10569");
  expectLimit(&SlotWrite::instanceFlags, 0xB, "opacity-conflict");
  EXPECT_ONLY(writeWith([](SlotWrite& write) { write.instanceFlags = 0x20; }), "instanceFlags-parameter");
  EXPECT_ONLY(writeWith([](SlotWrite& write) { write.instanceIndex = 1; }), "10565");
  EXPECT_ONLY(writeWith([](SlotWrite& write) { write.accelerationStructure = kNowhere; }),
              "WriteInstanceDataNV-accelerationStructure-parameter");
  EXPECT_SILENT(writeWith([](SlotWrite& write) { write = {.instanceID = UINT32_MAX, .partitionIndex = kGlobal}; }));
}

TEST_F(PartitionedRecords, BoxesCountOnlyWithTheirFlag) {
  const auto boxed = [&](uint32_t flags, float lowY) {
    return writeWith([&](SlotWrite& write) {
      write.instanceFlags = flags;
      write.explicitAABB[1] = lowY;
    });
  };
  EXPECT_SILENT(boxed(kHasBox, 0));
  for (const float junk : {1e-3F, NAN}) {
    EXPECT_ONLY(boxed(kHasBox, junk), "10570");
    EXPECT_SILENT(boxed(0, junk));
  }
}

TEST_F(PartitionedRecords, Updates) {
  SlotWrite boxOnly = slotWrite(1, 0);
  boxOnly.instanceFlags = kHasBox;
  EXPECT_SILENT(program.apply({.writes = {program.write(7), boxOnly, slotWrite(2, 0)}}));
  build.inPlace();
  EXPECT_SILENT(program.apply({.updates = {{7, 0xFFFFFF, 0}, {1, 0, bottomLevel}}}));
  EXPECT_SILENT(program.apply({.updates = {{7, 0, bottomLevel}}}));
  EXPECT_ONLY(program.apply({.updates = {{7, 1U << 24, bottomLevel}}}), "10571");
  EXPECT_ONLY(program.apply({.updates = {{8, 0, bottomLevel}}}), "10573");
  EXPECT_ONLY(program.apply({.updates = {{7}, {7}}}), "10565");
  EXPECT_ONLY(program.apply({.updates = {{7, 0, kNowhere}}}), "UpdateInstanceDataNV-accelerationStructure-parameter");
  EXPECT_ONLY(program.apply({.writes = {program.write(7)}, .updates = {{7}}}), "named-twice");
  for (const uint32_t slot : {2U, 3U}) {
    const Messages messages = program.apply({.updates = {{slot, 0, bottomLevel}}});
    EXPECT_ONLY(messages, "update-unwritten");
    EXPECT_EQ(messages.at(0).isError(), slot == 3);
  }
}

TEST_F(PartitionedRecords, Translations) {
  EXPECT_SILENT(program.apply({.moves = {{3}, {kGlobal}}}));
  EXPECT_ONLY(applyWith(build.flags.enablePartitionTranslation, VK_FALSE), "10575");
  EXPECT_ONLY(program.apply({.moves = {{4}}}), "10574");
  EXPECT_ONLY(program.apply({.moves = {{kGlobal}, {kGlobal}}}), "named-twice");
  build.info.input.pNext = nullptr;
  EXPECT_SILENT(program.apply({}));
}

TEST_F(PartitionedRecords, ScratchMayBeNullIfNoneIsNeeded) {
  program.script.needsNoScratch = true;
  build.info.scratchData = 0;
  EXPECT_SILENT(program.apply({.writes = {program.write(0)}}));
}

TEST_F(PartitionedRecords, AreReadWhenTheBuildExecutes) {
  build.set({.writes = {program.write(0)}});
  const auto withSlot = [&](uint32_t slot) {
    return program.run([&] {
      vkCmdFillBuffer(program.commands.handle, build.records.handle, offsetof(SlotWrite, instanceIndex), 4, slot);
      program.commands.barrier();
      build.record(program.commands);
    });
  };
  EXPECT_ONLY(withSlot(8), "10568");
  EXPECT_SILENT(withSlot(7));
}

}  // namespace
}  // namespace clasp::test
