// The address table's one search, as C++ member functions and as GLSL.
// The includer supplies tableWord(index), tableRange(link), highestBit(bits), kLongestSearch, and likeliestLevel(),
// which is the bit of a level to try first, or 0.

/// The best range of a kind that holds `address` and already existed at the time `bornBy`.
/// One with the usage is preferred; lacksUsage() tells whether there was any.
RangeMatch findRange(uint64_t address, uint64_t bytes, uint32_t kind, uint32_t usage, uint32_t bornBy) {
  RangeMatch best;
  best.room = 0u;
  best.fit = kFitNone;
  best.flags = 0u;
  best.since = 0u;
  best.owner = 0u;
  const uint32_t bucketShift = tableWord(kTableBucketShift);
  uint32_t levels = tableWord(kTableLevels);
  const uint32_t likeliest = likeliestLevel();
  uint32_t steps = 0u;
  uint32_t link = 0u;
  // Otherwise large buffers first: they are few, and they hold most cluster data.
  // One loop that tests at its end, since llvmpipe runs the body of any other once more, with no lane active.
  do {
    if (link == 0u && levels != 0u) {
      const uint32_t level = highestBit((levels & likeliest) != 0u ? likeliest : levels);
      levels ^= 1u << level;
      link = tableWord(headWord(address >> cellShift(level), level, bucketShift));
    }
    if (link != 0u) {
      const Range range = tableRange(link);
      link = range.next;
      const uint64_t offset = address - range.start;
      if (offset < range.size && (range.flags & kind) != 0u && range.since <= bornBy) {
        const uint64_t room = range.size - offset;
        const uint32_t fit = (range.flags & usage) != usage ? kFitWrongUsage : room < bytes ? kFitTooShort : kFitGood;
        if (fit > best.fit || (fit == best.fit && room > best.room)) {
          best.room = room;
          best.fit = fit;
          best.flags = range.flags;
          best.since = range.since;
          best.owner = range.owner;
        }
      }
      if (++steps == kLongestSearch && best.fit != kFitGood) best.fit = kFitUndecided;
    }
  } while ((link | levels) != 0u && best.fit < kFitUndecided);
  if (best.fit == kFitWrongUsage) best.fit = best.room < bytes ? kFitTooShort : kFitGood;
  return best;
}
