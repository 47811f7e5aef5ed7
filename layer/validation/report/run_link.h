// What a process tells vkclasp besides the report's lines. Both parts throw std::system_error.
#pragma once

#include <list>
#include <span>

#include "validation/report/report_format.h"

namespace clasp::validation {

/// For each new instance, once the report has its line. The run then waits for this process to end.
void joinRun(const Run& run);

/// Shows each run how many of a device's submitted checks have no result yet. It changes every frame and must outlast
/// a crash, so it is a mapped file and not a line of the report.
class PendingCount {
 public:
  PendingCount() = default;
  PendingCount(const PendingCount&) = delete;
  PendingCount& operator=(const PendingCount&) = delete;
  ~PendingCount();

  void open(std::span<const Run> runs);
  void set(uint64_t count) const noexcept {
    for (const File& file : files_) file.number.set(count);
  }

 private:
  struct File {
    explicit File(std::filesystem::path where) : path(std::move(where)), number(path) {}
    std::filesystem::path path;
    os::MappedNumber number;
  };
  std::list<File> files_;
};

}  // namespace clasp::validation
