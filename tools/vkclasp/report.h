#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <string>
#include <vector>

namespace clasp::runner {

enum class Level : uint8_t { kError, kWarning };

/// All findings of one ID and severity.
struct RuleFindings {
  uint64_t count = 0;
  std::string firstMessage;
};

/// A report file, summed over every process that wrote to it.
struct Report {
  std::map<std::pair<Level, std::string>, RuleFindings> findings;
  std::map<std::string, uint64_t> unchecked;
  bool hadKhronos = false;
  uint64_t instances = 0;
  uint64_t activeDevices = 0;
  uint64_t hostOnlyDevices = 0;
  uint64_t idleDevices = 0;
  uint64_t queries = 0;
  uint64_t buildsRecorded = 0;
  uint64_t buildsExecuted = 0;
  uint64_t records = 0;
  uint64_t ignored = 0;
  /// Why the report cannot be trusted to hold every finding, if so.
  std::string damage;
};

/// Each of `ignoredIds` is a full ID in any case, or a VUID's five digits.
Report readReport(std::istream& lines, const std::vector<std::string>& ignoredIds);

}  // namespace clasp::runner
