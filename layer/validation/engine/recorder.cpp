#include "validation/engine/recorder.h"

#include "gpu/injected_memory.h"

namespace clasp::validation {
namespace {

static_assert(sizeof(Command) <= kOwnArgumentsOffset && sizeof(Item) == kItemBytes);
static_assert(sizeof(Touch) == kTouchBytes && offsetof(Work, own) == kOwnWorkOffset);

template <typename Element>
void makeRoomForOne(std::vector<Element>& elements) {
  if (elements.size() == elements.capacity()) elements.reserve(2 * elements.size() + 1);
}

}  // namespace

Recorder::Recorder(CommandBuffer& buffer, const CheckedCommand& command, VkDeviceAddress context)
    : buffer_(buffer),
      command_(command),
      context_(context),
      block_(buffer.part<InjectedMemory>().newArguments()),
      before(GpuContext::of(buffer.device), block_.address()),
      after(GpuContext::of(buffer.device), block_.address()) {}

void Recorder::append(size_t ownBytes) {
  auto& checked = buffer_.part<CheckedCommands>();
  makeRoomForOne(checked.commands);
  makeRoomForOne(checked.steps);
  const GpuBlock& progress = buffer_.part<InjectedMemory>().readback(sizeof(Progress));
  command_.progress = progress.as<Progress>();
  command_.arguments = block_.as<Command>();
  command_.labels = buffer_.labels.mark();
  *command_.progress = {};
  // Idle until a submit gives it a queue's memory.
  *command_.arguments = {.context = context_, .progress = progress.address(), .idle = 1, .number = command_.number};
  if (command_.stages != 0) {
    const GpuBlock& watch = buffer_.part<InjectedMemory>().upload(sizeof(Watch));
    const GpuBlock& footprint = buffer_.part<InjectedMemory>().readback(size_t{kTouchSlots} * kTouchBytes);
    command_.watch = watch.as<Watch>();
    command_.footprint = footprint.as<Touch>();
    command_.arguments->watch = watch.address();
    command_.arguments->footprint = footprint.address();
  }
  std::memcpy(block_.as<std::byte>() + kOwnArgumentsOffset, command_.ownArguments.data(), ownBytes);
  checked.steps.push_back({VK_NULL_HANDLE, static_cast<uint32_t>(checked.commands.size())});
  checked.commands.push_back(command_);
}

}  // namespace clasp::validation
