#include "validation/report/tallies.h"

#include <utility>

#include "vk/vulkan_util.h"

namespace clasp::validation {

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

/// The file is never more than 1/128 behind, should the program crash, yet grows only with the count's logarithm.
void Tallies::writeIfGrown(uint64_t now, uint64_t written) {
  if (now > written + written / 128) flush();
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
  if (wanted_ && now != before) reporter_.recordTally(now, before);
}

}  // namespace clasp::validation
