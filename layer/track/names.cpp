#include "track/names.h"

#include "base/handle_map.h"
#include "vk/vulkan_util.h"

namespace clasp {

void Names::set(VkObjectType type, uint64_t object, const char* name) noexcept {
  const bool mentioned = type == VK_OBJECT_TYPE_DEVICE || type == VK_OBJECT_TYPE_BUFFER ||
                         type == VK_OBJECT_TYPE_COMMAND_BUFFER || type == VK_OBJECT_TYPE_PIPELINE;
  const bool erases = name == nullptr || *name == '\0';
  if (!mentioned || (erases && !anyNames_)) return;
  anyNames_ = true;
  const std::lock_guard lock(mutex_);
  attempt([&] {
    if (erases) {
      names_[type].erase(object);
    } else {
      names_[type][object] = name;
    }
  });
}

std::string_view Names::nameOf(VkObjectType type, uint64_t object) const {
  const auto ofType = names_.find(type);
  if (ofType == names_.end()) return {};
  const auto found = ofType->second.find(object);
  return found != ofType->second.end() ? std::string_view(found->second) : std::string_view();
}

NamedObject Names::find(VkObjectType type, uint64_t object) {
  const std::lock_guard lock(mutex_);
  return {type, object, std::string(nameOf(type, object))};
}

void Names::bury(const BufferExtent& extent, Release cause) noexcept {
  const std::lock_guard lock(mutex_);
  attempt([&] {
    if (buried_.empty()) buried_.resize(kMostBuried);
    Buried& grave = buried_[burials_++ % kMostBuried];
    grave.extent = extent;
    grave.cause = cause;
    grave.name = nameOf(VK_OBJECT_TYPE_BUFFER, handleBits(extent.buffer));
  });
}

std::optional<AddressOwner> Names::findBuried(VkDeviceAddress address) {
  const std::lock_guard lock(mutex_);
  for (size_t age = 1; age <= std::min(burials_, kMostBuried); ++age) {
    const auto& [extent, cause, name] = buried_[(burials_ - age) % kMostBuried];
    if (address - extent.address >= extent.size) continue;
    const auto state = cause == Release::kMemoryFreed ? AddressOwner::kMemoryFreed : AddressOwner::kDestroyed;
    return AddressOwner{state, {VK_OBJECT_TYPE_BUFFER, handleBits(extent.buffer), name}, address - extent.address};
  }
  return std::nullopt;
}

}  // namespace clasp
