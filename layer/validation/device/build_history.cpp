#include "validation/device/build_history.h"

#include <algorithm>
#include <format>

#include "vk/vulkan_util.h"

namespace clasp::validation {

const char* operationName(uint32_t op) {
  static constexpr std::array kNames = {"move",          "BLAS build",    "cluster build", "template build",
                                        "instantiation", "index request", "TLAS build",    "trace"};
  return kNames.at(op);
}

void BuildHistory::add(uint32_t build, uint32_t op, std::string_view label) noexcept {
  Entry entry = {build, op, {}};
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
  return std::format("{} #{}{}", operationName(found->op), build, label);
}

}  // namespace clasp::validation
