// The input is a list of edits to a valid command, which then goes through both of the extension's commands.
#include <array>
#include <cstring>

#include "fuzz/fuzzed_device.h"
#include "kit/commands.h"

namespace clasp::test {
namespace {

/// In one piece, so that an edit can make any pointer aim at any structure. The tail keeps such a read inside it.
struct Arguments {
  CommandsInfo info;
  VkClusterAccelerationStructureTriangleClusterInputNV triangles;
  VkClusterAccelerationStructureClustersBottomLevelInputNV bottomLevel;
  VkClusterAccelerationStructureMoveObjectsInputNV move;
  Sizes sizes;
  std::array<uint64_t, 8> tail;
};

struct Edit {
  uint8_t place;
  uint8_t kind;
  uint16_t small;
  uint32_t large;
};

void applyEdit(const Edit& edit, Arguments& arguments, const Operation& operation) {
  constexpr size_t kEditable = offsetof(Arguments, tail);
  auto* bytes = reinterpret_cast<char*>(&arguments);
  const std::array<uint64_t, 5> wide = {
      0,
      reinterpret_cast<uintptr_t>(bytes) + edit.small % kEditable,
      std::array{&operation.records, &operation.addresses, &*operation.scratch, &*operation.objects}[edit.large % 4]
              ->address +
          edit.small,
      kNowhere + edit.large,
      ~uint64_t{edit.small},
  };
  if (edit.kind < wide.size()) {
    std::memcpy(bytes + size_t{8} * edit.place % kEditable, &wide[edit.kind], 8);
    return;
  }
  // Half of a pointer could aim it at any of the process's memory, which the sanitizer may have poisoned.
  char* word = bytes + size_t{4} * edit.place % kEditable;
  uint64_t whole = 0;
  std::memcpy(&whole, word - (word - bytes) % 8, 8);
  if (whole >> 44 == 0) std::memcpy(word, &edit.large, (word - bytes) % 8 == 0 ? 4 : 1);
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
  arguments.info.input.opInput.pTriangleClusters = &arguments.triangles;
  for (size_t offset = 0; offset + sizeof(Edit) <= size; offset += sizeof(Edit)) {
    Edit edit = {};
    std::memcpy(&edit, data + offset, sizeof edit);
    applyEdit(edit, arguments, valid);
  }
  query(fuzzed.device.handle, &arguments.info.input, &arguments.sizes);
  commands->begin();
  commands->build(arguments.info);
  commands->end();
  return 0;
}
