#pragma once

#include <functional>
#include <vector>

namespace clasp {

/// Calls its subscribers in the order they came. They all subscribe while their device is created, so there is no lock.
template <typename... Args>
class Event {
 public:
  /// The subscriber must not throw.
  void subscribe(std::function<void(Args...)> subscriber) { subscribers_.push_back(std::move(subscriber)); }

  void operator()(Args... args) const noexcept {
    for (const auto& subscriber : subscribers_) subscriber(args...);
  }

 private:
  std::vector<std::function<void(Args...)>> subscribers_;
};

}  // namespace clasp
