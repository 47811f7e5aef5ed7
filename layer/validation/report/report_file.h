#pragma once

#include <array>
#include <list>
#include <span>
#include <string>

#include "validation/report/message.h"
#include "validation/report/report_format.h"

namespace clasp {
class ReportLine;
}  // namespace clasp

namespace clasp::validation {

/// What a device has checked and left unchecked, in all or since some point.
struct Tally {
  uint64_t queries = 0;
  uint64_t buildsRecorded = 0;
  uint64_t buildsExecuted = 0;
  uint64_t records = 0;
  std::array<uint64_t, kGapCount> gaps{};
  bool operator==(const Tally&) const = default;
};

/// Whether a count is worth a line. The file is then never more than 1/128 behind, should the program crash, yet grows
/// only with the count's logarithm.
inline bool isWorthWriting(uint64_t now, uint64_t written) { return now > written + written / 128; }

/// The JSON Lines report, in report_file and in the report of each run of vkclasp that the process is under.
/// Each line is one append, so it survives a crash and parallel processes never interleave.
/// Each function throws std::system_error if its line is not written.
class ReportFile {
 public:
  /// `setting` is report_file, which may be empty.
  void open(const std::string& setting);
  bool isOpen() const { return !files_.empty(); }
  std::span<const Run> runs() const { return runs_; }
  void markIncomplete() const noexcept;

  void writeSetting(std::string_view key, std::string_view value, std::string_view source) const;
  void writeDevice(std::string_view name, bool active, bool deviceChecks) const;
  void writeFinding(const Message& message, const Finding& finding, const Site& site) const;
  /// A finding past the duplicate limit, which is counted but not described.
  void writeRepeat(const char* id, const Finding& finding) const;
  void writeMuted(std::string_view id, Severity severity, uint64_t count) const;
  void writeSkip(const char* command, const char* by) const;
  void writeTally(uint32_t device, const Tally& now, const Tally& before) const;

 private:
  struct Destination {
    std::string path;
    os::AppendFile file;
  };

  void add(const std::string& path);
  void write(const ReportLine& line) const;

  std::vector<Run> runs_;
  std::vector<std::filesystem::path> intactMarkers_;
  std::list<Destination> files_;
};

}  // namespace clasp::validation
