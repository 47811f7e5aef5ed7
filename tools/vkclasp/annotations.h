#pragma once

#include "verdict.h"

namespace clasp::runner {

/// The workflow commands that make GitHub Actions show each rule that fired, and any other reason for failure.
std::string annotate(const Verdict& verdict);

}  // namespace clasp::runner
