#pragma once

#include <vector>

#include "validation/report/message.h"

namespace clasp::validation {

/// The program's debug callbacks. The layer calls them itself, because the loader would discard their result.
class Callbacks {
 public:
  /// The callbacks chained to vkCreateInstance, which apply only during that call.
  static Callbacks chainedTo(const VkInstanceCreateInfo& info);

  void add(uint64_t handle, const VkDebugUtilsMessengerCreateInfoEXT& info);
  void add(uint64_t handle, const VkDebugReportCallbackCreateInfoEXT& info) { legacy_.push_back({handle, info}); }
  void removeMessenger(uint64_t handle);
  void removeLegacyCallback(uint64_t handle);
  bool empty() const { return messengers_.empty() && legacy_.empty(); }

  /// True if a callback asks for the call to be skipped. What a callback throws is caught, and said.
  bool deliver(const Message& message, const std::vector<Label>& labels) const;

 private:
  template <typename Info>
  struct Entry {
    uint64_t handle;
    Info info;
  };

  bool deliverToMessengers(const Message& message, const std::vector<Label>& labels) const;
  bool deliverToLegacyCallbacks(const Message& message) const;

  std::vector<Entry<VkDebugUtilsMessengerCreateInfoEXT>> messengers_;
  std::vector<Entry<VkDebugReportCallbackCreateInfoEXT>> legacy_;
};

}  // namespace clasp::validation
