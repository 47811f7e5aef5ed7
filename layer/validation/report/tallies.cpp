#include "validation/report/tallies.h"

#include <utility>

#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

std::atomic<uint32_t> devicesTallied = 0;

}  // namespace

Tallies::Tallies(Reporter& reporter)
    : reporter_(reporter), wanted_(reporter.hasReportFile()), device_(++devicesTallied) {
  reporter.openPendingCount(pending_);
}

void Tallies::addAndWrite(uint64_t Tally::* counter, uint64_t count) noexcept {
  writeIfGrown(std::atomic_ref(now_.*counter) += count, std::atomic_ref(written_.*counter));
}

void Tallies::addGap(uint32_t gap, uint64_t count, const char* command) noexcept {
  std::unique_lock lock(mutex_);
  const bool first = now_.gaps[gap] == 0;
  writeIfGrown(now_.gaps[gap] += count, written_.gaps[gap]);
  lock.unlock();
  if (!first || gapInfo(gap).quiet) return;
  attempt([&] {
    const Finding finding = {
        gapInfo(gap).routine ? kFaultRoutinelyUnchecked : kFaultUnchecked, {count}, gapInfo(gap).text};
    reporter_.post({&finding, 1}, {command});
  });
}

void Tallies::writeIfGrown(uint64_t now, uint64_t written) {
  if (isWorthWriting(now, written)) flush();
}

bool Tallies::hasGaps() {
  const std::lock_guard lock(mutex_);
  return now_.gaps != Tally().gaps;
}

void Tallies::flush() noexcept {
  const std::lock_guard lock(mutex_);
  Tally now = {.gaps = now_.gaps};
  Tally before = {.gaps = std::exchange(written_.gaps, now.gaps)};
  for (const auto counter : {&Tally::queries, &Tally::buildsRecorded, &Tally::buildsExecuted, &Tally::records}) {
    now.*counter = std::atomic_ref(now_.*counter);
    before.*counter = std::atomic_ref(written_.*counter).exchange(now.*counter);
  }
  if (wanted_ && now != before) reporter_.recordTally(device_, now, before);
  reporter_.flushMuted();
}

}  // namespace clasp::validation
