// A command's six addresses: given directly, for the host to judge, and through pointer slots, for the device.
#include "support/program.h"

namespace clasp::test {
namespace {

struct OperandRules : testing::TestWithParam<bool> {
  static bool indirect() { return GetParam(); }

  Messages runWith(Operation& operation, Member member, VkDeviceAddress address) {
    const Change restore(operation.info, operation.info);
    operation.member(member) = address;
    if (indirect()) operation.makeIndirect(member);
    return program.run(operation);
  }

  /// The last `bytes` of `roomy`.
  VkDeviceAddress tail(VkDeviceSize bytes) const { return roomy.address + roomy.size - bytes; }

  Program program;
  kit::Buffer roomy{program.device, 1 << 16, kit::kAnyUse, "roomy"};
  kit::Buffer useless{program.device, 1 << 16, 0, "useless"};
};

INSTANTIATE_TEST_SUITE_P(, OperandRules, testing::Bool(),
                         [](const auto& is) { return is.param ? "Indirect" : "Direct"; });

TEST_P(OperandRules, EveryOperationAndModeIsSilentWithExactlyEnoughMemory) {
  for (const Op op : kOps) {
    for (const Mode mode : kModes) {
      SCOPED_TRACE(std::format("opType {}, opMode {}", +op, +mode));
      Operation& operation = program.any(op, mode);
      for (const Member member : kMembers) {
        if (indirect()) operation.makeIndirect(member);
      }
      EXPECT_SILENT(program.run(operation));
    }
  }
}

TEST_P(OperandRules, ImplicitData) {
  Operation& operation = program.clusters();
  EXPECT_ONLY(runWith(operation, kImplicitData, 0), "opMode-12309");
  EXPECT_ONLY(runWith(operation, kImplicitData, kNowhere), indirect() ? "opMode-12309" : "dstImplicitData-parameter");
  EXPECT_ONLY(runWith(operation, kImplicitData, useless.address), "pCommandInfos-12308");
  const VkDeviceSize needed = operation.needs.accelerationStructureSize;
  EXPECT_SILENT(runWith(operation, kImplicitData, tail(needed)));
  const Messages messages = runWith(operation, kImplicitData, tail(needed - 128));
  EXPECT_ONLY(messages, "opMode-12310");
  EXPECT_SAYS(messages, std::format("[roomy]), which leaves {} bytes in the buffer, but {} are", needed - 128, needed));
}

TEST_P(OperandRules, ImplicitDataHasTheAlignmentOfItsObjects) {
  const std::tuple<Op, uint32_t, const char*> cases[] = {{kCluster, 128, "input-12317"},
                                                         {kTemplate, 32, "input-12318"},
                                                         {kInstantiate, 128, "input-12319"},
                                                         {kBottomLevel, 256, "CLASP-dstImplicitData-misaligned"},
                                                         {kMove, 128, "CLASP-dstImplicitData-misaligned"}};
  for (const auto& [op, alignment, id] : cases) {
    Operation& operation = program.any(op, kImplicit);
    EXPECT_SILENT(runWith(operation, kImplicitData, roomy.address + alignment));
    EXPECT_ONLY(runWith(operation, kImplicitData, roomy.address + alignment / 2), id);
  }
}

TEST_P(OperandRules, Scratch) {
  Operation& operation = program.clusters(kImplicit, {.clusters = 40});
  EXPECT_ONLY(runWith(operation, kScratch, 0), "buildScratchSize-12321");
  EXPECT_ONLY(runWith(operation, kScratch, kNowhere), indirect() ? "buildScratchSize-12321" : "scratchData-parameter");
  EXPECT_ONLY(runWith(operation, kScratch, useless.address), "pCommandInfos-12304");
  EXPECT_ONLY(runWith(operation, kScratch, roomy.address + 128), "scratchData-12320");
  EXPECT_SILENT(runWith(operation, kScratch, tail(operation.needs.buildScratchSize)));
  EXPECT_ONLY(runWith(operation, kScratch, tail(operation.needs.buildScratchSize - 256)), "scratchData-12300");
}

TEST_P(OperandRules, MoveScratchIsTheUpdateSize) {
  Operation& operation = program.any(kMove, kImplicit);
  ASSERT_EQ(operation.needs.buildScratchSize, 0U);
  for (const VkDeviceAddress address : {VkDeviceAddress{0}, tail(operation.needs.updateScratchSize - 256)}) {
    const Messages messages = runWith(operation, kScratch, address);
    EXPECT_ONLY(messages, "scratchData-12300");
    EXPECT_SAYS(messages, "returned in updateScratchSize");
  }
  EXPECT_SILENT(runWith(operation, kScratch, tail(operation.needs.updateScratchSize)));
}

TEST_P(OperandRules, AddressArray) {
  Operation& given = program.clusters(kExplicit);
  EXPECT_ONLY(runWith(given, kAddresses, 0), "opMode-12313");
  EXPECT_ONLY(runWith(given, kAddresses, kNowhere), "opMode-12313");
  std::ranges::copy(given.addresses.as<VkDeviceAddress>(), useless.as<VkDeviceAddress>().begin());
  EXPECT_ONLY(runWith(given, kAddresses, useless.address), "pCommandInfos-12381");

  Operation& returned = program.clusters();
  EXPECT_SILENT(runWith(returned, kAddresses, tail(32)));
  EXPECT_ONLY(runWith(returned, kAddresses, tail(24)), "CLASP-array-overrun");
  EXPECT_ONLY(runWith(returned, kAddresses, kNowhere), "pCommandInfos-12381");
  returned.info.dstAddressesArray.stride = 7;
  EXPECT_ONLY(runWith(returned, kAddresses, roomy.address), "dstAddressesArray-10474");
}

TEST_P(OperandRules, SizeArray) {
  Operation& required = program.clusters(kComputeSizes);
  EXPECT_ONLY(runWith(required, kSizes, 0), "opMode-12312");
  EXPECT_ONLY(runWith(required, kSizes, kNowhere), "opMode-12312");
  EXPECT_SILENT(runWith(required, kSizes, tail(16)));
  EXPECT_ONLY(runWith(required, kSizes, tail(12)), "CLASP-array-overrun");
  EXPECT_ONLY(runWith(required, kSizes, roomy.address + 2), "CLASP-array-misaligned");
  required.info.dstSizesArray.stride = 3;
  EXPECT_ONLY(runWith(required, kSizes, roomy.address), "dstSizesArray-10475");
  EXPECT_ONLY(runWith(program.clusters(), kSizes, kNowhere), "CLASP-dstSizesArray-invalid");
}

TEST_P(OperandRules, Records) {
  Operation& operation = program.clusters();
  EXPECT_ONLY(runWith(operation, kRecords, 0), "CLASP-srcInfosArray-null");
  EXPECT_ONLY(runWith(operation, kRecords, kNowhere), "pCommandInfos-12305");
  EXPECT_ONLY(runWith(operation, kRecords, useless.address), "pCommandInfos-12305");
  EXPECT_SILENT(runWith(operation, kRecords, tail(256)));
  EXPECT_ONLY(runWith(operation, kRecords, tail(248)), "pCommandInfos-10454");
  // Only the stored count has to fit.
  operation.storedCount() = 3;
  EXPECT_SILENT(runWith(operation, kRecords, tail(192)));
  operation.info.srcInfosArray.stride = VkDeviceSize{1} << 63;
  EXPECT_ONLY(runWith(operation, kRecords, roomy.address), "pCommandInfos-10454");
}

TEST_P(OperandRules, RecordStride) {
  for (const Op op : kOps) {
    Operation& operation = program.any(op, kImplicit);
    --operation.info.srcInfosArray.stride;
    EXPECT_ONLY(runWith(operation, kRecords, operation.records.address), "srcInfosArray-10476");
    operation.info.srcInfosArray.stride = 0;
    const Messages packed = runWith(operation, kRecords, operation.records.address);
    EXPECT_TRUE(op == kMove ? areOnly(packed, {"CLASP-move-zero-stride"}) : areOnly(packed, {}));
  }
}

TEST_P(OperandRules, Count) {
  Operation& operation = program.clusters();
  EXPECT_ONLY(runWith(operation, kCount, kNowhere), "srcInfosCount-parameter");
  EXPECT_ONLY(runWith(operation, kCount, useless.address), "pCommandInfos-12306");
  EXPECT_ONLY(runWith(operation, kCount, roomy.address + 2), "srcInfosCount-12322");
  EXPECT_SILENT(runWith(operation, kCount, tail(4)));
  ++operation.storedCount();
  const Messages messages = runWith(operation, kCount, operation.count.address);
  EXPECT_ONLY(messages, "pCommandInfos-10453");
  EXPECT_FALSE(messages.at(0).isError());
}

TEST_P(OperandRules, NothingMayOverlapScratch) {
  Operation& operation = program.clusters();
  operation.info.scratchData = roomy.address + 8192;
  const VkDeviceAddress end = operation.info.scratchData + operation.needs.buildScratchSize;
  const VkDeviceAddress before = operation.info.scratchData - operation.needs.accelerationStructureSize;
  EXPECT_SILENT(runWith(operation, kImplicitData, end));
  EXPECT_SILENT(runWith(operation, kImplicitData, before));
  EXPECT_SILENT(runWith(operation, kAddresses, end));
  EXPECT_SILENT(runWith(operation, kSizes, end));
  EXPECT_ONLY(runWith(operation, kImplicitData, end - 128), "dstImplicitData-12303");
  EXPECT_ONLY(runWith(operation, kImplicitData, before + 128), "dstImplicitData-12303");
  EXPECT_ONLY(runWith(operation, kAddresses, end - 8), "dstAddressesArray-12302");
  EXPECT_ONLY(runWith(operation, kSizes, end - 4), "CLASP-scratch-overlap");
}

TEST(PointerSlots, NeedOnlyBeReadable) {
  Program program;
  Operation& operation = program.clusters();
  operation.makeIndirect(kScratch);
  EXPECT_SILENT(program.record(operation));
  operation.info.scratchData = operation.slots.address + operation.slots.size - 4;
  EXPECT_ONLY(program.run(operation), "scratchData-parameter");
  operation.info.scratchData = kNowhere;
  EXPECT_ONLY(program.run(operation), "scratchData-parameter");
}

TEST(HostOnlyChecks, MeasureArraysWhenTheCountIsTheMaximum) {
  Program program(hostOnly());
  Operation& operation = program.clusters();
  operation.info.srcInfosCount = 0;
  EXPECT_SILENT(program.record(operation));
  operation.info.srcInfosArray.deviceAddress += 4;
  EXPECT_ONLY(program.record(operation), "10454");
  EXPECT_EQ(program.script.dispatches, 0);
}

}  // namespace
}  // namespace clasp::test
