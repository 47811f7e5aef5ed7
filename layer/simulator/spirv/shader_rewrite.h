#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace clasp::simulator {

/// The module without SPV_NV_cluster_acceleration_structure: every cluster ID becomes -1, which means "no cluster".
/// Empty if the module doesn't use the extension, or is malformed.
std::vector<uint32_t> withoutClusterIds(std::span<const uint32_t> module);

}  // namespace clasp::simulator
