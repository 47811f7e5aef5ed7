#pragma once

#include <fstream>

#include "report.h"
#include "validation/report/report_format.h"

namespace clasp::runner {

/// The files of one run, in a folder of its own, so that runs in parallel never mix.
class RunFiles {
 public:
  /// `kept` is the file of --report, or empty. Throws if it cannot be written.
  explicit RunFiles(const std::string& kept);
  RunFiles(const RunFiles&) = delete;
  RunFiles& operator=(const RunFiles&) = delete;
  ~RunFiles();

  const Run& run() const { return run_; }
  /// Once the processes have ended: adds the checks that they left unfinished to the report, and reads it.
  Report collect(const std::vector<std::string>& ignoredIds) const;
  /// For a destination that the layer could not be given, such as a pipe.
  void copyReport();

 private:
  void recordUnfinished() const;

  Run run_;
  std::string copyPath_;
  std::ofstream copy_;
};

}  // namespace clasp::runner
