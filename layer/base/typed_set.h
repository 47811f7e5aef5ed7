#pragma once

#include <array>
#include <memory>
#include <ranges>
#include <vector>

namespace clasp {

/// Owns at most one object of each subclass of Base, and finds it by its type with one load.
template <typename Base>
class TypedSet {
 public:
  TypedSet() = default;
  TypedSet(const TypedSet&) = delete;
  TypedSet& operator=(const TypedSet&) = delete;
  ~TypedSet() { clear(); }

  template <typename Member>
  Member& add(std::unique_ptr<Member> member) {
    Base*& slot = slots_.at(kSlot<Member>);
    slot = owned_.emplace_back(std::move(member)).get();
    return *find<Member>();
  }

  template <typename Member>
  Member* find() const {
    return static_cast<Member*>(slots_[kSlot<Member>]);
  }

  /// A member may use those that came before it.
  auto newestFirst() const { return owned_ | std::views::reverse; }

  void clear() noexcept {
    while (!owned_.empty()) owned_.pop_back();
    slots_ = {};
  }

 private:
  static constexpr size_t kMostTypes = 32;
  static inline size_t types_ = 0;
  template <typename Member>
  static inline const size_t kSlot = types_++;

  std::array<Base*, kMostTypes> slots_{};
  std::vector<std::unique_ptr<Base>> owned_;
};

}  // namespace clasp
