#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <string>
#include <vector>

namespace clasp {

struct Label {
  std::string name;
  std::array<float, 4> color;
};

/// The debug labels of a command buffer. A Mark names the labels in force at one moment, and stays valid
/// until clear(), so a command remembers its labels without copying them.
class Labels {
 public:
  using Mark = uint32_t;

  void begin(const VkDebugUtilsLabelEXT& label) noexcept;
  void insert(const VkDebugUtilsLabelEXT& label) noexcept;
  void end() noexcept;
  void clear() noexcept;

  Mark mark() const { return current_; }
  /// Newest first.
  void appendTo(std::vector<Label>& labels, Mark mark) const;
  std::string_view innermost(Mark mark) const;

 private:
  struct Node {
    Mark parent;
    bool inserted;
    size_t offset;
    size_t length;
    std::array<float, 4> color;
  };

  /// An inserted label lasts only until the next label command.
  Mark enclosing() const {
    return current_ != 0 && nodes_[current_ - 1].inserted ? nodes_[current_ - 1].parent : current_;
  }
  void push(const VkDebugUtilsLabelEXT& label, bool inserted) noexcept;

  std::vector<Node> nodes_;
  std::string text_;
  Mark current_ = 0;
};

}  // namespace clasp
