#include "validation/features/cluster/dump/mesh_file.h"

#include <vulkan/utility/vk_format_utils.h>

#include <bit>
#include <cmath>
#include <format>
#include <map>
#include <optional>
#include <ranges>

namespace clasp::validation {
namespace {

static_assert(std::endian::native == std::endian::little);

float fromHalf(uint32_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 0x1F);
  const float size = exponent == 0x1F ? NAN
                                      : std::ldexp(static_cast<float>((bits & 0x3FF) | (exponent != 0 ? 0x400U : 0U)),
                                                   std::max(exponent, 1) - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

float decodeComponent(VkFormat format, uint32_t bits, uint32_t width) {
  if (vkuFormatIsSFLOAT(format)) return width == 16 ? fromHalf(bits) : std::bit_cast<float>(bits);
  const float range = std::ldexp(1.0F, static_cast<int>(width));
  if (!vkuFormatIsSNORM(format)) return static_cast<float>(bits) / (range - 1);
  const float value = static_cast<float>(bits) - (bits >> (width - 1) != 0 ? range : 0.0F);
  return std::max(value / (range / 2 - 1), -1.0F);
}

std::optional<std::array<float, 3>> positionOf(const Operation& operation, std::span<const uint32_t> triangle,
                                               uint32_t corner) {
  const uint32_t first = kFirstPositionWord + 3 * corner;
  if (operation.vertexBytes == 0 || operation.componentBytes > sizeof(float)) return std::nullopt;
  for (uint32_t word = 0; 4 * word < operation.vertexBytes; ++word) {
    if (!wasRead(triangle, first + word)) return std::nullopt;
  }
  const auto format = static_cast<VkFormat>(operation.vertexFormat);
  // The one packed format that devices build from has three components of ten bits.
  const uint32_t width = vkuFormatIsPacked(format) ? 10 : 8 * operation.componentBytes;
  const RecordView bits(std::as_bytes(triangle.subspan(first, 3)));
  std::array<float, 3> position{};
  for (uint32_t axis = 0; axis < std::min(vkuFormatComponentCount(format), 3U); ++axis) {
    position.at(axis) = decodeComponent(format, static_cast<uint32_t>(bits[{axis * width, width}]), width);
    if (!std::isfinite(position.at(axis))) return std::nullopt;
  }
  return position;
}

/// By record, since a program may give every cluster the same ID.
std::array<uint8_t, 4> colourOf(uint32_t record) {
  const uint32_t hash = mix32(0xC010U, record);
  const auto channel = [&](uint32_t shift) { return static_cast<uint8_t>(48 + (hash >> shift & 0xFF) * 207 / 255); };
  return {channel(0), channel(8), channel(16), 255};
}

}  // namespace

MeshFile::MeshFile(const CapturedBuild& build) {
  if (build.operation.op == kOpBottomLevel) return;
  for (uint32_t record = 0; record < build.records.size(); ++record) addCluster(build, record);
}

void MeshFile::addCluster(const CapturedBuild& build, uint32_t record) {
  std::map<uint32_t, uint32_t> places;
  for (const std::span<const uint32_t> triangle :
       build.elementsOf(build.records[record]) | std::views::chunk(kTriangleWords)) {
    std::array<uint32_t, 3> face{};
    uint32_t corner = 0;
    for (; corner < face.size(); ++corner) {
      const auto position = positionOf(build.operation, triangle, corner);
      if (!position) break;
      const auto [place, isNew] = places.emplace(triangle[kFirstIndexWord + corner], vertices_.size());
      if (isNew) vertices_.push_back({*position, colourOf(record), record});
      face.at(corner) = place->second;
    }
    if (corner == face.size()) faces_.push_back(face);
  }
}

void MeshFile::write(std::ostream& out) const {
  out << std::format(
      "ply\nformat binary_little_endian 1.0\ncomment Clasp dump, version 1\nelement vertex {}\n"
      "property float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\nproperty int record\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      vertices_.size(), faces_.size());
  out.write(reinterpret_cast<const char*>(vertices_.data()), std::ssize(std::as_bytes(std::span(vertices_))));
  for (const auto& face : faces_) out.put(3).write(reinterpret_cast<const char*>(face.data()), sizeof face);
}

}  // namespace clasp::validation
