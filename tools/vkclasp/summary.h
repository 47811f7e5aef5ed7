#pragma once

#include "verdict.h"

namespace clasp::runner {

/// The lines that end a run.
std::string summarize(const Verdict& verdict);

}  // namespace clasp::runner
