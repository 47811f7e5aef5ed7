#pragma once

#include <array>
#include <mutex>
#include <string>
#include <vector>

namespace clasp::validation {

/// Says which command a ledger entry came from, long after its command buffer is gone. It keeps the first builds, which
/// are those of load time and last the longest, and the most recent.
class BuildHistory {
 public:
  void add(uint32_t build, const char* noun, std::string_view label) noexcept;
  std::string describe(uint32_t build);

 private:
  static constexpr size_t kKept = 4096;

  struct Entry {
    uint32_t build;
    const char* noun;
    std::array<char, 80> label;
  };

  std::mutex mutex_;
  /// kKept of the first, then a ring of as many.
  std::vector<Entry> entries_;
  size_t added_ = 0;
};

}  // namespace clasp::validation
