#pragma once

#include <string>

#include "base/os/os.h"
#include "environment.h"
#include "report.h"

namespace clasp::runner {

enum ExitCode : uint8_t {
  kPassed = 0,
  kFindings = 1,
  kCommandFailed = 2,
  kNothingValidated = 3,
  /// vkclasp was misused, or could not record or read the findings.
  kRunnerFailed = 4,
};

/// How a run went. Each reason is empty unless the run failed in that way.
struct Verdict {
  Report report;
  Level failOn = Level::kError;
  std::string commandFailure;
  std::string nothingValidated;

  bool fails(Level level) const { return level <= failOn; }
  uint64_t failingFindings() const;
  /// Findings come first, because they are the likely cause of a crash.
  ExitCode exitCode() const;
};

Verdict judge(Report report, const os::ExitStatus& status, Level failOn, LayerChoice layers);
std::string summarize(const Verdict& verdict);

}  // namespace clasp::runner
