#include "track/labels.h"

#include <bit>

#include "vk/vulkan_util.h"

namespace clasp {

void Labels::begin(const VkDebugUtilsLabelEXT& label) noexcept { push(label, false); }

void Labels::insert(const VkDebugUtilsLabelEXT& label) noexcept { push(label, true); }

/// A region may have begun in an earlier command buffer, so there may be nothing to end.
void Labels::end() noexcept {
  const Mark region = enclosing();
  current_ = region != 0 ? nodes_[region - 1].parent : 0;
}

void Labels::clear() noexcept {
  nodes_.clear();
  text_.clear();
  current_ = 0;
}

void Labels::push(const VkDebugUtilsLabelEXT& label, bool inserted) noexcept {
  attempt([&] {
    const std::string_view name = label.pLabelName != nullptr ? label.pLabelName : "";
    text_ += name;
    nodes_.push_back({enclosing(), inserted, text_.size() - name.size(), name.size(), std::to_array(label.color)});
    current_ = static_cast<Mark>(nodes_.size());
  });
}

void Labels::appendTo(std::vector<Label>& labels, Mark mark) const {
  for (; mark != 0; mark = nodes_[mark - 1].parent) {
    labels.push_back({std::string(innermost(mark)), nodes_[mark - 1].color});
  }
}

std::string_view Labels::innermost(Mark mark) const {
  return mark != 0 ? std::string_view(text_).substr(nodes_[mark - 1].offset, nodes_[mark - 1].length) : "";
}

}  // namespace clasp
