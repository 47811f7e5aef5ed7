#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <optional>

#include "validation/report/message.h"

namespace clasp::validation {

/// A message on its way to the program's callbacks. It owns its text, since the objects it names may go first.
struct Delivery {
  Message message;
  std::vector<Label> labels;
  bool logged = false;
  bool breaks = false;
  /// No earlier message had this ID and severity.
  bool firstOfItsKind = false;
};

/// Holds messages until the program next calls the layer, which may be never.
class CallbackQueue {
 public:
  /// False if the queue is full. The first message of each kind always fits, so that a flood hides no other fault.
  bool push(const Delivery& delivery) {
    const size_t size = sizeOf(delivery);
    const std::lock_guard lock(mutex_);
    if (bytes_ + size > kMostBytes && !delivery.firstOfItsKind) return false;
    waiting_.push_back(delivery);
    bytes_ += size;
    return true;
  }

  std::optional<Delivery> pop() noexcept {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) return std::nullopt;
    std::optional<Delivery> oldest = std::move(waiting_.front());
    waiting_.pop_front();
    bytes_ -= sizeOf(*oldest);
    return oldest;
  }

  bool empty() const noexcept { return bytes_.load(std::memory_order_acquire) == 0; }

 private:
  static constexpr size_t kMostBytes = 4 << 20;

  static size_t sizeOf(const Delivery& delivery) {
    size_t size = sizeof delivery + delivery.message.text.size();
    for (const NamedObject& object : delivery.message.objects) size += sizeof object + object.name.size();
    for (const Label& label : delivery.labels) size += sizeof label + label.name.size();
    for (const Label& label : delivery.message.queueLabels) size += sizeof label + label.name.size();
    return size;
  }

  std::mutex mutex_;
  std::list<Delivery> waiting_;
  std::atomic<size_t> bytes_{0};
};

}  // namespace clasp::validation
