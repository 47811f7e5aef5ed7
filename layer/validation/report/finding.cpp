#include "validation/report/finding.h"

#include <algorithm>

#include "vk/vulkan_util.h"

namespace clasp::validation {

void Findings::add(uint32_t fault, uint64_t first, uint64_t second, uint64_t third, uint64_t fourth) noexcept {
  ++count_;
  attempt([&] { list_.push_back({fault, {first, second, third, fourth}}); });
}

void Findings::addText(std::string_view text) noexcept {
  if (list_.size() == count_) attempt([&] { list_.back().text = text; });
}

void Findings::excuseIf(bool maybeNewer) noexcept {
  if (list_.size() == count_) list_.back().maybeNewer = maybeNewer;
}

bool Findings::hasErrors() const {
  return std::any_of(list_.begin(), list_.end(), [](const Finding& f) { return f.severity() == Severity::kError; });
}

}  // namespace clasp::validation
