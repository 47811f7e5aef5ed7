#pragma once

#include "validation/engine/memory_commands.h"
#include "validation/features/overwrites/protocol.h"
#include "validation/ledger/ledger.h"

namespace clasp::validation {

/// Lets the ledger see commands other than the extension's that write where objects may be. They are gathered while
/// they are recorded, and one pass applies them before the next check or at the end of the command buffer.
class Overwrites : public Feature<Overwrites, ValidatedDevice> {
 public:
  explicit Overwrites(ValidatedDevice& host);

  /// Gives a command the number by which messages will name it.
  uint32_t number(const CommandBuffer& buffer, const char* noun) noexcept;
  static void add(const CommandBuffer& buffer, const Write& write) noexcept;

 private:
  void hookStructures();

  std::atomic<uint32_t> numbered_{0};
};

}  // namespace clasp::validation
