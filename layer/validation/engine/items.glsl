// Shares out lists among the threads of a following pass, since one BLAS may have millions of references.
// The first of the two totals must be the sum of the lists' lengths.

const uint kLanesPerShortItem = 16u;
const uint kLanesPerLongItem = 64u;

layout(buffer_reference, std430, buffer_reference_align = 16) buffer ItemRef { Item value; };

ItemRef itemAt(uint index) { return ItemRef(element(EARLIER_WORK.items, index, kItemBytes)); }

// The lists of this round that have more than one item: the first item, then its place and the number of items.
shared Item longItems[kGroupSize];
shared uvec2 longPlaces[kGroupSize];
shared uint longCount;

/// For the whole workgroup, before and after each lane has had the chance to call addItems() once.
void beginItems() {
  if (laneIndex() == 0u) longCount = 0u;
  barrier();
}

void endItems() {
  barrier();
  for (uint owner = 0u; owner < longCount; ++owner) {
    Item item = longItems[owner];
    for (uint i = 1u + laneIndex(); i < longPlaces[owner].y; i += kGroupSize) {
      item.first = i * kElementsPerItem;
      itemAt(longPlaces[owner].x + i).value = item;
    }
  }
  barrier();
}

/// Writes the first item, and leaves the rest to the workgroup. False if some had no room.
bool addItems(Item item) {
  uint items = (item.count - 1u) / kElementsPerItem + 1u;
  bool mayFit = items <= EARLIER_WORK.itemCapacity && WORK.itemCount < EARLIER_WORK.itemCapacity;
  uint first = mayFit ? atomicAdd(WORK.itemCount, items) : kNone;
  uint room = first < EARLIER_WORK.itemCapacity ? min(items, EARLIER_WORK.itemCapacity - first) : 0u;
  if (room < items) noteGap(kGapBudget);
  if (room != 0u) itemAt(first).value = item;
  if (room > 1u) {
    uint owner = atomicAdd(longCount, 1u);
    longItems[owner] = item;
    longPlaces[owner] = uvec2(first, room);
  }
  return room == items;
}

uint lengthOf(Item item) { return min(item.count - item.first, kElementsPerItem); }
uint itemCount() { return groupIsIdle ? 0u : min(WORK.itemCount, EARLIER_WORK.itemCapacity); }

// One thread's part of the items: each `itemStep`th from `first`, and in those each `lanes`th element from `offset`.
struct Tour {
  uint first;
  uint end;
  uint itemStep;
  uint offset;
  uint lanes;
};

Tour tourOf(uint items) {
  // A short list would leave most of a workgroup idle.
  bool areLong = items != 0u && total(0u) > kLanesPerLongItem / 2u * uint64_t(items);
  uint lanes = min(areLong ? kLanesPerLongItem : kLanesPerShortItem, teamSize());
  uint itemStep = teamSize() / lanes;
  uvec2 share = shareOf(items, itemStep, threadIndex() / teamSize(), threadCount() / teamSize());
  return Tour(share.x + laneIndex() % teamSize() / lanes, share.y, itemStep, laneIndex() % lanes, lanes);
}
