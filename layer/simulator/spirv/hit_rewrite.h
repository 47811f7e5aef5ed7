#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace clasp::simulator {

/// The module, made to look up in the HitTable each index and ID that it reads of a hit. Empty if it reads none, or
/// is malformed. `rootAddress` is called only if the table is needed.
std::vector<uint32_t> withHitLookups(std::span<const uint32_t> module, const std::function<uint64_t()>& rootAddress);

}  // namespace clasp::simulator
