// Deep copies of commands' arguments, for calls that are made again or made later.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace clasp::simulator {

class UpdateTemplates;

/// Owns the copies. Clearing it keeps its memory, so a program in a steady state allocates nothing.
class Kept {
 public:
  /// Only what copies vkCmdPushDescriptorSetWithTemplate needs `known`.
  explicit Kept(UpdateTemplates* known = nullptr) : templates(known) {}

  void* allocate(size_t bytes);
  void clear() noexcept;
  void hold(std::shared_ptr<const void> object) { held_.push_back(std::move(object)); }

  /// Makes the pointer lead to a shallow copy, which it returns.
  template <typename Item>
  auto copy(Item*& pointer, size_t count) {
    using Element = std::conditional_t<std::is_void_v<Item>, std::byte, std::remove_const_t<Item>>;
    if (pointer == nullptr) return std::span<Element>();
    auto* items = static_cast<Element*>(allocate(count * sizeof(Element)));
    // NOLINTNEXTLINE(bugprone-bitwise-pointer-cast,bugprone-multi-level-implicit-pointer-conversion): handles.
    if (count != 0) std::memcpy(items, pointer, count * sizeof(Element));
    pointer = items;
    return std::span(items, count);
  }

  /// Leaves out structures that this build doesn't know.
  void copyChain(const void*& chain);
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the chain is long.
  void copyChain(void*& chain) { copyChain(const_cast<const void*&>(chain)); }

  UpdateTemplates* templates;

 private:
  std::vector<std::vector<uint64_t>> chunks_;
  size_t chunk_ = 0;
  size_t used_ = 0;
  std::vector<std::shared_ptr<const void>> held_;
};

void copyTemplateData(Kept& kept, VkDescriptorUpdateTemplate handle, const void*& data);

// Declares deepen(kept, structure), which replaces all that a structure points to with copies, and lists the commands.
#include "replay_declarations.inc"

}  // namespace clasp::simulator
