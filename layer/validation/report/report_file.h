#pragma once

#include <array>
#include <string>

#include "base/os/os.h"
#include "validation/report/message.h"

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

/// The JSON Lines report. Each line is one append, so it survives a crash and parallel processes never interleave.
/// Each function throws std::system_error if its line is not written.
class ReportFile {
 public:
  void open(const std::string& path);
  bool isOpen() const { return file_.isOpen(); }
  void markIncomplete() const noexcept;

  void writeDevice(std::string_view name, bool active, bool deviceChecks) const;
  void writeFinding(const Message& message, const Finding& finding, const Site& site) const;
  /// A finding past the duplicate limit, which is counted but not described.
  void writeRepeat(const char* id, Severity severity, uint64_t count) const;
  void writeTally(const Tally& now, const Tally& before) const;

 private:
  std::filesystem::path intactMarker_;
  os::AppendFile file_;
};

}  // namespace clasp::validation
