// Shares out the references of BLAS among the threads of a following pass, since one BLAS may have millions.

layout(buffer_reference, std430, buffer_reference_align = 16) buffer ItemRef { Item value; };

ItemRef itemAt(uint index) { return ItemRef(element(COMMAND.items, index, 32u)); }

// The BLAS of this round that have more than one item: the first item, then its place and the number of items.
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
      item.first = i * kReferencesPerItem;
      itemAt(longPlaces[owner].x + i).value = item;
    }
  }
  barrier();
}

/// Writes the first item, and leaves the rest to the workgroup. False if some had no room.
bool addItems(Item item) {
  uint items = (item.count - 1u) / kReferencesPerItem + 1u;
  bool mayFit = items <= COMMAND.itemCapacity && WORK.items < COMMAND.itemCapacity;
  uint first = mayFit ? atomicAdd(WORK.items, items) : kNone;
  uint room = first < COMMAND.itemCapacity ? min(items, COMMAND.itemCapacity - first) : 0u;
  if (room < items) noteGap(kGapOverflow);
  if (room != 0u) itemAt(first).value = item;
  if (room > 1u) {
    uint owner = atomicAdd(longCount, 1u);
    longItems[owner] = item;
    longPlaces[owner] = uvec2(first, room);
  }
  return room == items;
}

uint itemCount() { return groupIsContended ? 0u : min(WORK.items, COMMAND.itemCapacity); }

/// A short BLAS would leave most of a workgroup idle.
uint lanesPerItem(uint items) {
  bool areLong = total(kPrimitiveTotal) > kLanesPerLongItem / 2u * uint64_t(items);
  return areLong ? kLanesPerLongItem : kLanesPerShortItem;
}
