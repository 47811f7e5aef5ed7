#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clasp::validation {

/// The names of the entry points from which a ray query can be reached.
std::vector<std::string> entryPointsThatQuery(std::span<const uint32_t> module);

}  // namespace clasp::validation
