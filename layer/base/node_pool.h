#pragma once

#include <array>
#include <memory_resource>
#include <utility>

namespace clasp {

/// Recycles containers' nodes, for one thread at a time. The standard pool resource is not used because libstdc++'s
/// swallows a failed allocation and then crashes.
class NodePool final : public std::pmr::memory_resource {
  static constexpr size_t kUnit = 16;

  struct FreeNode {
    FreeNode* next;
  };

  void* do_allocate(size_t bytes, size_t alignment) override {
    const size_t units = (bytes + kUnit - 1) / kUnit;
    if (units >= free_.size()) return ::operator new(bytes);
    FreeNode*& first = free_[units];
    return first != nullptr ? std::exchange(first, first->next) : arena_.allocate(units * kUnit, alignment);
  }

  void do_deallocate(void* node, size_t bytes, size_t /*alignment*/) override {
    const size_t units = (bytes + kUnit - 1) / kUnit;
    if (units >= free_.size()) return ::operator delete(node);
    free_[units] = new (node) FreeNode{free_[units]};
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::pmr::monotonic_buffer_resource arena_;
  std::array<FreeNode*, 16> free_{};
};

}  // namespace clasp
