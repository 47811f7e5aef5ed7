#include "validation/engine/build_history.h"

#include <algorithm>
#include <format>

#include "vk/vulkan_util.h"

namespace clasp::validation {

void BuildHistory::add(uint32_t build, const char* noun, std::string_view label) noexcept {
  Entry entry = {build, noun, {}};
  label.copy(entry.label.data(), entry.label.size() - 1);
  const std::lock_guard lock(mutex_);
  attempt([&] {
    // Reserved at once, so that no later frame allocates. Pages that are never written cost nothing.
    entries_.reserve(2 * kKept);
    if (entries_.size() < 2 * kKept) {
      entries_.push_back(entry);
    } else {
      entries_[kKept + added_ % kKept] = entry;
    }
    ++added_;
  });
}

std::string BuildHistory::describe(uint32_t build) {
  const std::lock_guard lock(mutex_);
  const auto found =
      std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.build == build; });
  if (found == entries_.end()) return std::format("command #{}", build);
  const std::string label = found->label[0] != '\0' ? std::format(" \"{}\"", found->label.data()) : "";
  return std::format("{} #{}{}", found->noun, build, label);
}

}  // namespace clasp::validation
