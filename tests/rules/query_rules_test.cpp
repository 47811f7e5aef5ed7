// The parameters of vkGetClusterAccelerationStructureBuildSizesNV.
#include "support/program.h"

namespace clasp::test {
namespace {

TEST(QueryRules, UnreadableInputZeroesTheSizes) {
  Program program(hostOnly());
  const Operation& operation = program.clusters();
  const int queries = program.script.queries;
  for (const uintptr_t pointer : {uintptr_t{0}, kNowhere, std::bit_cast<uintptr_t>(&operation.info.input) + 1}) {
    Sizes sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR, nullptr, 1, 2, 3};
    const Messages messages = program.query(std::bit_cast<const InputInfo*>(pointer), &sizes);
    EXPECT_ONLY(messages, "BuildSizesNV-pInfo-parameter");
    EXPECT_SAYS(messages, "zeroed");
    EXPECT_EQ(sizes.accelerationStructureSize + sizes.updateScratchSize + sizes.buildScratchSize, 0U);
  }
  EXPECT_EQ(program.script.queries, queries);
}

TEST(QueryRules, SizesMustBeWritable) {
  static constexpr Sizes kConstant = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  static Sizes variable = kConstant;
  Program program(hostOnly());
  const InputInfo* input = &program.clusters().info.input;
  EXPECT_SILENT(program.query(input, &variable));
  EXPECT_ONLY(program.query(input, const_cast<Sizes*>(&kConstant)), "pSizeInfo-parameter");
  EXPECT_ONLY(program.query(input, nullptr), "pSizeInfo-parameter");
  EXPECT_ONLY(program.query(input, std::bit_cast<Sizes*>(kNowhere)), "pSizeInfo-parameter");

  Sizes untyped = {};
  EXPECT_ONLY(program.query(input, &untyped), "pSizeInfo-parameter");
  EXPECT_EQ(untyped.accelerationStructureSize, variable.accelerationStructureSize);
}

TEST(QueryRules, DeviceMustBeLive) {
  Program program(hostOnly());
  Operation& operation = program.clusters();
  const auto query = KIT_COMMAND(program.device, vkGetClusterAccelerationStructureBuildSizesNV);
  for (const VkDevice dead : {VkDevice{}, std::bit_cast<VkDevice>(kNowhere)}) {
    query(dead, &operation.info.input, &operation.needs);
    EXPECT_ONLY(program.take(), "BuildSizesNV-device-parameter");
  }
}

}  // namespace
}  // namespace clasp::test
