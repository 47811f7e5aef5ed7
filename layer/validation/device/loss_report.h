#pragma once

#include <array>
#include <span>
#include <string>

#include "validation/device/execution.h"

namespace clasp::validation {

/// One execution of a cluster command, apart from its command buffer, which the program may reset.
struct BuildSummary {
  Operation operation;
  uint32_t build;
  uint32_t count;
  uint32_t findings;
  std::array<char, 88> label;
};

/// The last builds to finish, and totals over all of them.
struct RecentBuilds {
  void add(const Execution& execution, uint32_t findings);

  std::array<BuildSummary, 8> last{};
  uint64_t finished = 0;
  uint64_t withFindings = 0;
};

/// The text of the report on a lost device.
std::string describeLoss(ValidatedDevice& device, const RecentBuilds& recent, std::span<const Execution> unfinished);

}  // namespace clasp::validation
