#pragma once

#include "verdict.h"

namespace clasp::runner {

/// Why the run passed or failed, in one line.
std::string conclusion(const Verdict& verdict);
/// The lines that end a run.
std::string summarize(const Verdict& verdict);

}  // namespace clasp::runner
