// A hook for any command whose only effect on a layer is to update its command buffer's state.
#pragma once

#include "track/tracked_device.h"

namespace clasp {

template <auto Next, const auto& Note, typename Result, typename... Args>
VKAPI_ATTR Result VKAPI_CALL noteThenForward(VkCommandBuffer handle, Args... args) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr) [[unlikely]] {
    return (Device::of(handle).vk.*Next)(handle, args...);
  }
  Note(*buffer, args...);
  return (buffer->device.vk.*Next)(handle, args...);
}

}  // namespace clasp

/// `note` is called with the CommandBuffer and the command's other arguments, and must not throw.
#define CLASP_NOTE(name, note) \
  ::clasp::makeHook<decltype(DeviceDispatch::name)>("vk" #name, ::clasp::noteThenForward<&DeviceDispatch::name, note>)
