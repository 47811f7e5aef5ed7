#pragma once

#include "support/partitioned_build.h"
#include "support/program.h"
#include "support/structures.h"

namespace clasp::test {

/// With a KHR BLAS of one triangle.
class PartitionedProgram : public Program {
 public:
  explicit PartitionedProgram(Choices choices = {}, PartitionedShape shape = {})
      : Program(withPartitions(std::move(choices))), build(device, shape) {
    makeBottomLevel(ordinary);
  }

  VkDeviceAddress makeBottomLevel(std::optional<GeneralStructure>& into) {
    into.emplace(device, std::vector{GeneralStructure::triangles(vertices.address, 3, 0)}, std::vector{1U}, 0);
    EXPECT_SILENT(run([&] { into->build(commands); }));
    return into->address;
  }

  Messages apply() {
    return run([&] { build.record(commands); });
  }
  Messages apply(const Edits& edits) {
    build.set(edits);
    return apply();
  }
  SlotWrite write(uint32_t slot, uint32_t partition = 0) const { return slotWrite(slot, ordinary->address, partition); }

  kit::Buffer vertices{device, std::vector<float>{0, 0, 0, 1, 0, 0, 0, 1, 0}, kit::kBuildInput};
  std::optional<GeneralStructure> ordinary;
  PartitionedBuild build;

 private:
  static Choices withPartitions(Choices choices) {
    choices.device.partitioned = true;
    return choices;
  }
};

/// Without clusters. The driver executes no partitioned build, so that any input is safe.
inline Choices partitionsAlone(SettingValues settings = {}) {
  return {.settings = std::move(settings),
          .simulator = {{"execute_builds", "false"}},
          .device = {.clusterExtension = false}};
}

}  // namespace clasp::test
