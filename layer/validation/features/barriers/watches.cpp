#include "validation/features/barriers/watches.h"

#include <algorithm>

namespace clasp::validation {

void WatchList::clear() {
  for (auto& list : lists_) list.clear();
}

void WatchList::add(const Use& use) {
  if (use.bytes == 0) return;
  lists_[use.writes ? 0 : 1].push_back({use.address, use.address + std::min(use.bytes, UINT64_MAX - use.address)});
}

void WatchList::joinWithin(std::vector<Interval>& list, uint64_t gap) {
  std::ranges::sort(list, {}, &Interval::start);
  size_t kept = 0;
  for (const Interval& next : list) {
    if (kept != 0 && next.start - std::min(next.start, list[kept - 1].end) <= gap) {
      list[kept - 1].end = std::max(list[kept - 1].end, next.end);
    } else {
      list[kept++] = next;
    }
  }
  list.resize(kept);
}

void WatchList::store(Watch& watch) const {
  uint32_t count = 0;
  for (size_t list = 0; list < lists_.size(); ++list) {
    for (const Interval& interval : lists_[list]) {
      watch.bounds[size_t{2} * count] = interval.start;
      watch.bounds[size_t{2} * count++ + 1] = interval.end;
    }
    watch.ends[list] = count;
  }
}

bool WatchList::writeTo(Watch& watch) {
  uint64_t gap = 0;
  for (;; gap = 16 * gap + 255) {
    for (auto& list : lists_) joinWithin(list, gap);
    if (lists_[0].size() + lists_[1].size() <= kMostWatched) break;
  }
  store(watch);
  return gap == 0;
}

void WatchList::writeExactlyTo(Watch& watch, size_t most) {
  joinWithin(lists_[0], 0);
  lists_[0].resize(std::min(lists_[0].size(), most));
  lists_[1].clear();
  store(watch);
}

}  // namespace clasp::validation
