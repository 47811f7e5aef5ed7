// A hook for any command whose only effect on a layer is to update its command buffer's state.
#pragma once

#include "track/tracked_device.h"

namespace clasp {

template <typename Owner, auto Next, const auto& Note, typename Result, typename... Args>
VKAPI_ATTR Result VKAPI_CALL noteThenForward(VkCommandBuffer handle, Args... args) {
  CommandBuffer* buffer = CommandBuffer::find(handle);
  if (buffer == nullptr) [[unlikely]] {
    return (Owner::of(handle).next.*Next)(handle, args...);
  }
  Note(*buffer, args...);
  return (Owner::of(buffer->device).next.*Next)(handle, args...);
}

}  // namespace clasp

/// For a feature's constructor. `note` is called with the CommandBuffer and the command's other arguments, and must not
/// throw.
#define CLASP_NOTE(name, note)                       \
  ::clasp::makeHook<decltype(DeviceDispatch::name)>( \
      "vk" #name, ::clasp::noteThenForward<ThisFeature, &DeviceDispatch::name, note>)
