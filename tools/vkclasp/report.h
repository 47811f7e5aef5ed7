#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace clasp::runner {

enum class Level : uint8_t { kError, kWarning };

/// The reason for checks that were submitted and never collected, which vkclasp itself adds to the report.
inline constexpr const char* kUnfinished = "unfinished";

struct Rule {
  Level level;
  bool byKhronos;
  std::string id;
  auto operator<=>(const Rule&) const = default;
};

struct RuleFindings {
  uint64_t count = 0;
  std::string firstMessage;
  /// How many of them follow from a finding of each ID.
  std::map<std::string, uint64_t> following;
};

/// Work that went unchecked for one reason.
struct Gap {
  uint64_t count = 0;
  /// Correct programs under default settings meet it.
  bool routine = true;
  std::string text;
};

struct Setting {
  std::string key;
  std::string value;
  std::string source;
  auto operator<=>(const Setting&) const = default;
};

struct Process {
  uint64_t instances = 0;
  uint64_t instancesWithKhronos = 0;
  uint64_t instancesHeard = 0;
  uint64_t activeDevices = 0;
  uint64_t hostOnlyDevices = 0;
  uint64_t idleDevices = 0;
  uint64_t queries = 0;
  uint64_t buildsRecorded = 0;
  uint64_t buildsExecuted = 0;
  uint64_t records = 0;
  std::set<uint64_t> devicesThatExecuted;
};

/// A report file, summed over every process that wrote to it.
struct Report {
  uint64_t sum(uint64_t Process::* counter) const;

  std::map<Rule, RuleFindings> findings;
  std::map<Rule, uint64_t> muted;
  std::map<Rule, uint64_t> falseAlarms;
  uint64_t ignored = 0;
  uint64_t dumps = 0;
  std::map<std::string, Gap> unchecked;
  std::set<Setting> settings;
  /// By command, and by what skipped it.
  std::map<std::pair<std::string, std::string>, uint64_t> skipped;
  std::map<uint64_t, Process> processes;
  /// Why the report cannot be trusted to hold every finding, if so.
  std::string damage;
};

/// Each of `ignoredIds` is a full ID in any case, or a VUID's five digits.
Report readReport(std::istream& lines, const std::vector<std::string>& ignoredIds);

}  // namespace clasp::runner
