#pragma once

#include <set>
#include <string>

#include "validation/report/report_format.h"

namespace clasp::runner {

/// What the layers that write no report said of a run. See base/run_notes.h.
struct Notes {
  std::set<std::string> lacking;
  std::set<std::string> pretences;
  /// The frames after which --frames ended a process, or empty.
  std::string endedAfter;
};

/// Before the command starts.
void askForNotes(const Run& run);
Notes readNotes(const Run& run);

}  // namespace clasp::runner
