#pragma once

#include <string>

#include "environment.h"
#include "notes.h"
#include "report.h"
#include "stragglers.h"

namespace clasp::runner {

enum ExitCode : uint8_t {
  kPassed = 0,
  kFindings = 1,
  kCommandFailed = 2,
  kNotChecked = 3,
  /// vkclasp was misused, or could not record or read the findings.
  kRunnerFailed = 4,
};

/// What the user asks of a run.
struct Policy {
  LayerChoice layers;
  Level failOn = Level::kError;
  bool allowUnchecked = false;
};

/// How a run went. Each reason is empty unless the run went wrong in that way.
struct Verdict {
  Report report;
  Notes notes;
  Policy policy;
  Stragglers stragglers = Stragglers::kNone;
  std::string commandFailure;
  /// No option accepts this one.
  std::string notValidated;
  std::string uncheckedWork;

  bool fails(const Rule& rule) const;
  uint64_t failingFindings() const;
  bool failsAsUnchecked() const { return !uncheckedWork.empty() && !policy.allowUnchecked; }
  /// Findings come first, because they are the likely cause of a crash.
  ExitCode exitCode() const;
};

Verdict judge(Report report, Notes notes, const os::ExitStatus& status, Stragglers stragglers, const Policy& policy);

}  // namespace clasp::runner
