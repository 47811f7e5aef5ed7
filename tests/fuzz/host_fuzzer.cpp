// The input is a list of edits to a valid command, which then goes through both of the extension's commands.
#include <array>
#include <bit>
#include <cstring>

#include "fuzz/fuzzed_device.h"
#include "kit/commands.h"

namespace clasp::test {
namespace {

struct Arguments {
  CommandsInfo info;
  VkClusterAccelerationStructureTriangleClusterInputNV triangles;
  VkClusterAccelerationStructureClustersBottomLevelInputNV bottomLevel;
  VkClusterAccelerationStructureMoveObjectsInputNV move;
  Sizes sizes;
  /// Room for a larger structure to be read at `sizes`.
  std::array<uint64_t, 4> tail;
};

struct Edit {
  uint8_t place;
  uint8_t kind;
  uint16_t small;
  uint32_t large;
};

void applyEdit(const Edit& edit, Arguments& arguments, const Operation& operation) {
  const std::array buffers = {&operation.records, &operation.addresses, &*operation.scratch, &*operation.objects};
  const std::array<uint64_t, 3> wide = {edit.small, ~uint64_t{edit.small},
                                        buffers[edit.large % 4]->address + edit.small};
  auto* bytes = reinterpret_cast<char*>(&arguments);
  if (edit.kind < wide.size()) {
    std::memcpy(bytes + size_t{8} * edit.place % sizeof arguments, &wide[edit.kind], 8);
  } else {
    std::memcpy(bytes + size_t{4} * edit.place % sizeof arguments, &edit.large, 4);
  }
}

/// A pointer's value chooses among targets. Any mapped memory is fair for the layer to read, but not for a sanitizer.
void aimPointers(Arguments& arguments) {
  const std::array<const void*, 11> targets = {nullptr,
                                               &arguments.triangles,
                                               &arguments.bottomLevel,
                                               &arguments.move,
                                               &arguments.info,
                                               &arguments.info.input,
                                               &arguments.sizes,
                                               reinterpret_cast<char*>(&arguments.move) + 4,
                                               std::bit_cast<void*>(kNowhere),
                                               std::bit_cast<void*>(uintptr_t{8}),
                                               std::bit_cast<void*>(~uintptr_t{7})};
  const auto chosenBy = [&](auto field) {
    return std::bit_cast<uintptr_t>(targets[std::bit_cast<uintptr_t>(field) % targets.size()]);
  };
  const auto redirect = [&]<typename... T>(T&... fields) { ((fields = std::bit_cast<T>(chosenBy(fields))), ...); };
  redirect(arguments.info.pNext, arguments.info.input.pNext, arguments.info.input.opInput, arguments.triangles.pNext,
           arguments.bottomLevel.pNext, arguments.move.pNext, arguments.sizes.pNext);
}

}  // namespace
}  // namespace clasp::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clasp::test;
  FuzzedDevice& fuzzed = FuzzedDevice::get();
  static const Operation& valid = fuzzed.builders.clusters();
  static const auto* const commands = new kit::Commands(fuzzed.device);
  static const auto query = KIT_COMMAND(fuzzed.device, vkGetClusterAccelerationStructureBuildSizesNV);

  Arguments arguments = {valid.info, valid.triangles, valid.bottomLevel, valid.move, valid.needs};
  arguments.info.input.opInput = std::bit_cast<VkClusterAccelerationStructureOpInputNV>(uintptr_t{1});
  for (size_t offset = 0; offset + sizeof(Edit) <= size; offset += sizeof(Edit)) {
    Edit edit = {};
    std::memcpy(&edit, data + offset, sizeof edit);
    applyEdit(edit, arguments, valid);
  }
  aimPointers(arguments);
  query(fuzzed.device.handle, &arguments.info.input, &arguments.sizes);
  commands->begin();
  commands->build(arguments.info);
  commands->end();
  return 0;
}
