#pragma once

#include <cstdint>
#include <span>
#include <string>

/// Writes a square image of cluster IDs as a PNG file, with a colour for each cluster.
void writePicture(const std::string& path, std::span<const int32_t> clusterIds, uint32_t side);
