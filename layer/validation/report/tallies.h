#pragma once

#include <atomic>
#include <mutex>

#include "validation/report/reporter.h"

namespace clasp::validation {

/// Counts what one device has checked and left unchecked, for the report file.
class Tallies {
 public:
  explicit Tallies(Reporter& reporter) : reporter_(reporter), wanted_(reporter.hasReportFile()) {}

  void add(uint64_t Tally::* counter, uint64_t count = 1) {
    if (wanted_) [[unlikely]] {
      addAndWrite(counter, count);
    }
  }
  /// The first gap of each kind also gets a message.
  void addGap(uint32_t gap, uint64_t count, const char* command) noexcept;
  bool hasGaps();
  void flush() noexcept;

 private:
  void addAndWrite(uint64_t Tally::* counter, uint64_t count) noexcept;
  void writeIfGrown(uint64_t now, uint64_t written);

  Reporter& reporter_;
  const bool wanted_;
  /// Guards the gaps and the writing. The other counters are atomic, so that valid calls take no lock.
  std::recursive_mutex mutex_;
  Tally now_;
  Tally written_;
};

}  // namespace clasp::validation
