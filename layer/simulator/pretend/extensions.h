// What each device extension adds, according to the registry of this build.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>

namespace clasp::simulator {

struct Extension {
  /// A command's name, or a SPIR-V extension's.
  bool adds(std::string_view word) const;
  /// A structure type or another enumerant, each of which has its extension's number in it.
  bool owns(uint32_t value) const { return value / 1000 == 1'000'000 + number - 1; }

  std::string_view name;
  uint32_t number;
  uint32_t revision;
  std::string_view words;
};

struct FeatureStructure {
  uint32_t extension;
  VkStructureType type;
  /// The VkBool32 members after pNext.
  uint32_t count;
};

/// In any case. Null if there is none.
const Extension* findExtension(std::string_view name);
std::span<const FeatureStructure> featureStructures();

}  // namespace clasp::simulator
