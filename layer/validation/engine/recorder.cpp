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

Recorder::Recorder(CommandBuffer& buffer, const CommandTraits& command, VkDeviceAddress context)
    : buffer_(buffer),
      command_(command),
      context_(context),
      block_(buffer.part<InjectedMemory>().newArguments()),
      before(GpuContext::of(buffer.device), block_.address()),
      after(GpuContext::of(buffer.device), block_.address()) {}

CheckedCommand& Recorder::append() {
  auto& checked = buffer_.part<CheckedCommands>();
  auto& memory = buffer_.part<InjectedMemory>();
  makeRoomForOne(checked.commands);
  makeRoomForOne(checked.steps);
  const GpuSpan progress = memory.readback(sizeof(Progress)).span();
  const bool hasFootprint = command_.stages != 0;
  const GpuSpan watch = hasFootprint ? memory.upload(sizeof(Watch)).span() : GpuSpan{};
  const GpuSpan footprint = hasFootprint ? memory.readback(size_t{kTouchSlots} * kTouchBytes).span() : GpuSpan{};

  checked.steps.push_back({VK_NULL_HANDLE, static_cast<uint32_t>(checked.commands.size())});
  CheckedCommand& added = checked.commands.emplace_back(command_, buffer_.labels.mark());
  added.arguments = block_.as<Command>();
  added.progress = reinterpret_cast<Progress*>(progress.mapped);
  added.watch = reinterpret_cast<Watch*>(watch.mapped);
  added.footprint = reinterpret_cast<Touch*>(footprint.mapped);
  *added.progress = {};
  // Idle until a submit gives it a queue's memory.
  *added.arguments = {.context = context_,
                      .progress = progress.address,
                      .watch = watch.address,
                      .footprint = footprint.address,
                      .idle = 1,
                      .number = command_.number};
  return added;
}

}  // namespace clasp::validation
