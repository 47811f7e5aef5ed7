#pragma once

#include <mutex>

#include "validation/engine/device_checks.h"
#include "validation/features/barriers/race_finder.h"

namespace clasp::validation {

/// Finds missing barriers from the program's own commands. Clasp's barriers hide the races themselves, so timing and
/// results cannot tell.
class Barriers : public Feature<Barriers, ValidatedDevice> {
 public:
  explicit Barriers(ValidatedDevice& host);

  /// Runs `work` on the finder, under the lock.
  template <typename Work>
  void edit(Work work) noexcept {
    const std::lock_guard lock(mutex_);
    if (attempt([&] { work(finder_); })) return;
    finder_.startAfresh();
    device.tallies.addGap(kGapFailure, 1, "vkQueueSubmit");
  }

  bool isWatched(uint64_t shader) const { return finder_.suspects.isWatched(shader); }

  /// The stages at which the program has recorded a trace.
  std::atomic<Stages> tracedAt{0};
  std::atomic<bool> usesSeveralQueues{false};
  /// The sources of each render pass's subpass dependencies, above their destinations.
  HandleMap<uint32_t> renderPasses;

 private:
  void hookRecording();
  void hookQueues();

  std::mutex mutex_;
  RaceFinder finder_;
};

}  // namespace clasp::validation
