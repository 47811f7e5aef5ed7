#include "validation/features/barriers/suspects.h"

#include <algorithm>

#include "validation/features/barriers/protocol.h"

namespace clasp::validation {
namespace {

// Both count submits.
constexpr uint32_t kProbesInARow = 8;
constexpr uint64_t kLongestRest = 4096;

}  // namespace

bool Suspects::accuse(uint64_t shader, uint64_t submit) {
  Suspect& suspect = all_[shader];
  if (suspect.probesLeft != 0) return true;
  if (submit < suspect.restsUntil) return false;
  watched_.insert(shader, true);
  suspect.probesLeft = kProbesInARow;
  return false;
}

void Suspects::noteProbe(uint64_t shader, uint64_t submit) {
  Suspect& suspect = all_[shader];
  if (std::exchange(suspect.lastProbe, submit) == submit || suspect.probesLeft == 0) return;
  if (--suspect.probesLeft != 0) return;
  watched_.erase(shader);
  suspect.restsUntil = submit + suspect.rest;
  suspect.rest = std::min(2 * suspect.rest, kLongestRest);
}

void Suspects::remember(uint64_t shader, const Use& use) {
  const auto found = all_.find(shader);
  if (found == all_.end()) return;
  // The other half of the room is for the operands of the builds in a probe's own submit.
  constexpr size_t kMost = kMostProbedRanges / 2;
  std::vector<Use>& ranges = found->second.ranges;
  ranges.reserve(kMost);
  std::erase_if(ranges, [&](const Use& known) { return known.address == use.address; });
  if (ranges.size() == kMost) ranges.erase(ranges.begin());
  ranges.push_back(use);
}

uint32_t Suspects::convict(uint64_t shader, uint64_t submit) {
  Suspect& suspect = all_[shader];
  if (std::exchange(suspect.lastConviction, submit) != submit) ++suspect.convictions;
  return suspect.convictions;
}

void Suspects::forget(uint64_t shader) {
  if (all_.erase(shader) != 0) watched_.erase(shader);
}

}  // namespace clasp::validation
