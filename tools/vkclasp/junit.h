#pragma once

#include <ostream>

#include "verdict.h"

namespace clasp::runner {

/// One test case for each rule that was broken, and four for the run itself.
void writeJunit(std::ostream& file, const Verdict& verdict, const std::string& command);

}  // namespace clasp::runner
