#include "validation/device/recorder.h"

#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

static_assert(sizeof(Command) <= kArgumentBytes);
constexpr VkDeviceSize kPartAlignment = 128;

}  // namespace

Recorder::Recorder(ValidatedCommandBuffer& buffer, const Operation& operation)
    : Recorder(buffer, operation, buffer.newArguments()) {}

Recorder::Recorder(ValidatedCommandBuffer& buffer, const Operation& operation, const GpuBlock& arguments)
    : command{operation},
      before(*buffer.device.gpu, arguments.address()),
      after(*buffer.device.gpu, arguments.address()),
      buffer_(buffer),
      operation_(operation),
      arguments_(arguments.as<Command>()),
      argumentAddress_(arguments.address()),
      scratchBytes_(alignUp<VkDeviceSize>(sizeof(Work), kPartAlignment)) {}

void Recorder::reserve(uint64_t Command::* part, VkDeviceSize bytes) {
  command.*part = scratchBytes_;
  scratchBytes_ += alignUp(bytes, kPartAlignment);
}

void Recorder::commit(const char* name, uint32_t infoIndex, uint32_t hostFindings) {
  const GpuBlock& progress = buffer_.prepareCommand();
  command.progress = progress.address();
  command.work = buffer_.scratch(scratchBytes_).address();
  for (const auto part : {&Command::destinationSet, &Command::set, &Command::items, &Command::perRecord,
                          &Command::ownAddresses, &Command::ownSizes}) {
    if (command.*part != 0) command.*part += command.work;
  }
  *arguments_ = command;
  buffer_.steps.push_back({VK_NULL_HANDLE, static_cast<uint32_t>(buffer_.commands.size())});
  buffer_.commands.push_back({name, operation_, command.build, infoIndex, hostFindings, buffer_.labels.mark(),
                              arguments_, progress.as<Progress>()});
}

}  // namespace clasp::validation
