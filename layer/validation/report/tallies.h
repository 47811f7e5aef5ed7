#pragma once

#include <atomic>
#include <mutex>

#include "validation/report/reporter.h"

namespace clasp::validation {

/// Counts what one device has checked and left unchecked, for the report file.
class Tallies {
 public:
  explicit Tallies(Reporter& reporter);

  void add(uint64_t Tally::* counter, uint64_t count = 1) {
    if (wanted_) [[unlikely]] {
      addAndWrite(counter, count);
    }
  }
  /// The first gap of each kind also gets a message, which is posted.
  void addGap(uint32_t gap, uint64_t count, const char* command) noexcept;
  bool hasGaps();
  /// How many submitted checks have results that are not yet collected. Calls must not overlap.
  void setPending(uint64_t executions) noexcept { pending_.set(executions); }
  /// Makes the report exact. For when the device idles, is lost or is destroyed, and when the process exits.
  void flush() noexcept;

 private:
  void addAndWrite(uint64_t Tally::* counter, uint64_t count) noexcept;
  void writeIfGrown(uint64_t now, uint64_t written);

  Reporter& reporter_;
  const bool wanted_;
  /// Tells the process's devices apart in the report.
  const uint32_t device_;
  /// Guards the gaps and the writing. The other counters are atomic, so that valid calls take no lock.
  std::recursive_mutex mutex_;
  Tally now_;
  Tally written_;
  PendingCount pending_;
};

}  // namespace clasp::validation
