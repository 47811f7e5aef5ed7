// Shares out the references of BLAS among the threads of a following pass, since one BLAS may have millions.

layout(buffer_reference, std430, buffer_reference_align = 16) buffer ItemRef { Item value; };

ItemRef itemAt(uint index) { return ItemRef(element(COMMAND.items, index, 32u)); }

// For each lane: where its BLAS's items start, and how many there are.
shared uvec2 groupItems[kGroupSize];
shared bool groupHasLongBlas;
shared Item groupItem;
Item ownItem;

/// For the whole workgroup, before and after each lane has had the chance to call addItems() once.
void beginItems() {
  groupItems[laneIndex()] = uvec2(0u);
  groupHasLongBlas = false;
  barrier();
}

void endItems() {
  barrier();
  for (uint owner = 0u; groupHasLongBlas && owner < kGroupSize; ++owner) {
    uvec2 range = groupItems[owner];
    if (range.y <= 1u) continue;
    if (laneIndex() == owner) groupItem = ownItem;
    barrier();
    Item item = groupItem;
    for (uint i = 1u + laneIndex(); i < range.y; i += kGroupSize) {
      item.first = i * kReferencesPerItem;
      itemAt(range.x + i).value = item;
    }
    barrier();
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
  if (room != 0u) itemAt(first).value = ownItem = item;
  if (room > 1u) groupHasLongBlas = true;
  groupItems[laneIndex()] = uvec2(first, room);
  return room == items;
}

uint itemCount() { return groupIsContended ? 0u : min(WORK.items, COMMAND.itemCapacity); }

/// A short BLAS would leave most of a workgroup idle.
uint lanesPerItem(uint items) { return total(kPrimitiveTotal) > 32u * uint64_t(items) ? 64u : 16u; }
