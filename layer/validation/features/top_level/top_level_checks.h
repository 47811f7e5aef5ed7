#pragma once

#include "validation/features/top_level/protocol.h"
#include "validation/ledger/ledger.h"

namespace clasp::validation {

/// Checks the commands that use cluster objects: TLAS builds, traces and ray queries.
class TopLevelChecks : public Feature<TopLevelChecks, ValidatedDevice> {
 public:
  explicit TopLevelChecks(ValidatedDevice& host);

  /// Records the passes of a build or a trace, before a command that the program orders at `stages`.
  bool record(CommandBuffer& buffer, const char* name, VkPipelineStageFlags stages, TopLevelArguments arguments,
              VkAccelerationStructureKHR built = VK_NULL_HANDLE) noexcept;

  TopLevels& topLevels;

 private:
  void hookBuilds();
  void hookTraces();
};

}  // namespace clasp::validation
