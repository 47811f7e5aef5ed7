#pragma once

#include <string_view>

namespace clasp::runner {

/// Whether Khronos' layer is known to say this of correct cluster programs. docs/ci.md gives the cases.
bool isKhronosFalseAlarm(std::string_view id, std::string_view message);

}  // namespace clasp::runner
