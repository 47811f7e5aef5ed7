// What vk.xml said when this build was made.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>

namespace clasp::registry {

/// Its texts are offsets, since a pointer would add a relocation of 24 bytes to the library.
struct Enumerant {
  const char* name() const;
  /// Space-separated versions and extensions, any of which makes the value valid. Empty: it is always valid.
  /// Also empty for structure types, of which nobody asks it.
  const char* providers() const;

  uint32_t value;
  uint32_t nameAt;
  uint32_t providersAt;
};

// Each table is sorted by value.
std::span<const Enumerant> structureTypes();
std::span<const Enumerant> formats();
std::span<const Enumerant> buildFlags();
std::span<const Enumerant> opTypes();
std::span<const Enumerant> opModes();
std::span<const Enumerant> objectTypes();
std::span<const Enumerant> resolutionFlags();

const Enumerant* find(std::span<const Enumerant> table, uint32_t value);
std::span<const std::string_view> extensions();
/// 0 unless the structure can be in a chain that a layer copies.
size_t structureSize(VkStructureType type);

}  // namespace clasp::registry
