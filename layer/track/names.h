#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <unordered_map>

#include "track/addresses/buffer_tracker.h"

namespace clasp {

struct NamedObject {
  VkObjectType type;
  uint64_t handle;
  std::string name;
};

/// What is, or was, at a device address.
struct AddressOwner {
  enum State : uint8_t { kLive, kDestroyed, kMemoryFreed };
  State state;
  NamedObject buffer;
  uint64_t offset;
};

/// What the program has called its objects, and which buffers it released most recently.
class Names {
 public:
  /// Keeps only the types that messages mention. A null or empty name erases.
  void set(VkObjectType type, uint64_t object, const char* name) noexcept;
  NamedObject find(VkObjectType type, uint64_t object);

  void bury(const BufferExtent& extent, Release cause) noexcept;
  /// The most recently released buffer that covered the address.
  std::optional<AddressOwner> findBuried(VkDeviceAddress address);

 private:
  static constexpr size_t kMostBuried = 4096;

  struct Buried {
    BufferExtent extent;
    Release cause;
    std::string name;
  };

  using Map = std::unordered_map<uint64_t, std::string>;
  std::string_view nameOf(VkObjectType type, uint64_t object) const;

  std::mutex mutex_;
  std::atomic<bool> anyNames_{false};
  std::map<VkObjectType, Map> names_;
  std::vector<Buried> buried_;
  size_t burials_ = 0;
};

}  // namespace clasp
