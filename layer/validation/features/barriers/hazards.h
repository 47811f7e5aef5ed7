// Compares the memory of two commands that are not ordered, and says what to add between them.
#pragma once

#include "validation/engine/validated_device.h"
#include "validation/features/barriers/history.h"

namespace clasp::validation {

/// Two accesses to the same bytes. `second` is null for a trace, or where only the ledger saw the other command.
struct Clash {
  Node& one;
  const Access* first;
  Node& other;
  const Access* second;
  VkDeviceAddress address;
  VkDeviceSize bytes;
};

/// Gives each access its address, and sorts them.
void prepareAccesses(ValidatedDevice& device, Node& node);
/// For two nodes that are ready.
std::optional<Clash> findClash(ValidatedDevice& device, Node& one, Node& other);
void reportClash(ValidatedDevice& device, const Clash& clash);

}  // namespace clasp::validation
