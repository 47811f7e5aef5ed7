// The address table follows every way of creating, binding and freeing a buffer.
#include "support/program.h"

namespace clasp::test {
namespace {

struct BufferTracking : testing::Test {
  static constexpr VkDeviceSize kBytes = 4096;

  Messages asScratch(VkDeviceAddress address) {
    operation.info.scratchData = address;
    return program.record(operation);
  }

  Program program{hostOnly({.extensions = {VK_KHR_BIND_MEMORY_2_EXTENSION_NAME, VK_KHR_MAINTENANCE_5_EXTENSION_NAME}})};
  const kit::Device& device = program.device;
  Operation& operation = program.clusters();
  /// Its memory is for other buffers to be bound to.
  kit::Buffer heap{device, 4 * kBytes, 0};
};

TEST_F(BufferTracking, Suballocations) {
  heap.destroy();
  kit::BareBuffer first(device, kBytes, kit::kStorage);
  kit::BareBuffer second(device, kBytes, kit::kObjects);
  first.bind(heap.memory, heap.offset);
  second.bind(heap.memory, heap.offset + kBytes);
  EXPECT_SILENT(asScratch(second.address - operation.needs.buildScratchSize));
  EXPECT_ONLY(asScratch(second.address), "12304");
  EXPECT_ONLY(asScratch(second.address + kBytes), "scratchData-parameter");
}

TEST_F(BufferTracking, OneSuitableAliasIsEnough) {
  kit::BareBuffer small(device, 1, kit::kStorage);
  kit::BareBuffer suitable(device, kBytes, kit::kStorage);
  EXPECT_ONLY(asScratch(heap.address), "12304");
  small.bind(heap.memory, heap.offset);
  EXPECT_ONLY(asScratch(heap.address), "12300");
  suitable.bind(heap.memory, heap.offset);
  EXPECT_SILENT(asScratch(heap.address));
  suitable.destroy();
  EXPECT_ONLY(asScratch(heap.address), "12300");
}

TEST_F(BufferTracking, UsageInTheChainReplacesTheMember) {
  VkBufferUsageFlags2CreateInfo usage = {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO, nullptr,
                                         VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT};
  kit::BareBuffer overridden(device, kBytes, kit::kStorage, 0, &usage);
  overridden.bind(heap.memory, heap.offset);
  EXPECT_ONLY(asScratch(heap.address), "12304");
  usage.usage |= VK_BUFFER_USAGE_2_STORAGE_BUFFER_BIT;
  kit::BareBuffer chained(device, kBytes, 0, 0, &usage);
  chained.bind(heap.memory, heap.offset);
  EXPECT_SILENT(asScratch(heap.address));
}

TEST_F(BufferTracking, AliasesOfTheBindCommandWithNoAddressQuery) {
  for (const auto bind : {KIT_COMMAND(device, vkBindBufferMemory2), KIT_COMMAND(device, vkBindBufferMemory2KHR)}) {
    const kit::BareBuffer buffer(device, kBytes, kit::kStorage);
    EXPECT_ONLY(asScratch(heap.address), "12304");
    const VkBindBufferMemoryInfo info = {VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, nullptr, buffer.handle,
                                         heap.memory.handle, heap.offset};
    kit::check(bind(device.handle, 1, &info));
    EXPECT_SILENT(asScratch(heap.address));
  }
}

TEST_F(BufferTracking, MessageNamesADestroyedBuffer) {
  kit::Buffer doomed(device, kBytes, kit::kStorage, "doomed");
  doomed.destroy();
  const Messages messages = asScratch(doomed.address + 256);
  EXPECT_ONLY(messages, "scratchData-parameter");
  EXPECT_SAYS(messages, "offset 0x100 of VkBuffer");
  EXPECT_SAYS(messages, "[doomed], which was destroyed");
}

TEST_F(BufferTracking, MessageNamesABufferWhoseMemoryWasFreed) {
  kit::Buffer orphan(device, kBytes, kit::kStorage, "orphan");
  orphan.memory.free();
  const Messages messages = asScratch(orphan.address);
  EXPECT_ONLY(messages, "scratchData-parameter");
  EXPECT_SAYS(messages, "[orphan], whose memory was freed");
}

TEST_F(BufferTracking, RecordOfDestroyedBuffersIsBounded) {
  kit::Buffer ancient(device, kBytes, kit::kStorage, "ancient");
  ancient.destroy();
  for (int i = 0; i < 5000; ++i) kit::BareBuffer(device, 1, 0).bind(heap.memory, heap.offset);
  const Messages messages = asScratch(ancient.address);
  EXPECT_ONLY(messages, "scratchData-parameter");
  EXPECT_SAYS(messages, "in no buffer");
}

}  // namespace
}  // namespace clasp::test
