#pragma once

#include <vector>

#include "validation/engine/checked_commands.h"

namespace clasp::validation {

/// Gathers ranges for a Watch, whose room is small.
class WatchList {
 public:
  void clear();
  void add(const Use& use);
  /// Joins the nearest ranges until all fit. False if that took more than joining those that touch.
  bool writeTo(Watch& watch);
  /// Joins nothing but those that touch, and leaves out what does not fit. Only ranges that others write are listed.
  void writeExactlyTo(Watch& watch, size_t most);

 private:
  struct Interval {
    uint64_t start;
    uint64_t end;
  };

  static void joinWithin(std::vector<Interval>& list, uint64_t gap);
  void store(Watch& watch) const;

  /// As in Watch.
  std::array<std::vector<Interval>, 2> lists_;
};

}  // namespace clasp::validation
