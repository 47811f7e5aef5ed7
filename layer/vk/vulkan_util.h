#pragma once

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace clasp {

/// A Vulkan call that a layer made for its own purposes has failed.
struct VulkanError : std::runtime_error {
  explicit VulkanError(VkResult failure) : std::runtime_error("VkResult " + std::to_string(failure)), result(failure) {}
  VkResult result;
};

inline void throwIfFailed(VkResult result) {
  if (result != VK_SUCCESS) throw VulkanError(result);
}

/// Makes both calls of Vulkan's count-then-fill idiom.
template <typename Item, typename Function, typename... Args>
std::vector<Item> enumerate(Function function, Args... args) {
  uint32_t count = 0;
  function(args..., &count, nullptr);
  std::vector<Item> items(count);
  function(args..., &count, items.data());
  items.resize(count);
  return items;
}

/// Reads an enum that may hold a value outside its range, which as an enum would be undefined behaviour.
template <typename Enum>
uint32_t bitsOf(const Enum& value) {
  static_assert(sizeof(Enum) == sizeof(uint32_t));
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

template <typename Integer>
constexpr Integer alignUp(Integer value, Integer alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

template <typename Integer>
constexpr Integer divideUp(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

/// Runs work that the program does not depend on. No exception may cross a Vulkan entry point.
template <typename Work>
bool attempt(Work&& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace clasp
