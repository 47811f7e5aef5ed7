#pragma once

#include <bitset>
#include <filesystem>

#include "validation/dump/protocol.h"
#include "validation/dump/selection.h"
#include "validation/engine/device_checks.h"

namespace clasp::validation {

/// Writes what builds received to files. It exists only if dump_folder is set.
class Dumps : public Feature<Dumps, ValidatedDevice> {
 public:
  explicit Dumps(ValidatedDevice& host);

  /// Which of the command's executions are wanted: kDumpAlways, kDumpWithFindings or 0.
  uint32_t wants(const CommandBuffer& buffer, const CommandTraits& command) const;
  VkDeviceAddress areaAddress() const { return memory_.address(); }

 private:
  CaptureArea& area() const { return *memory_.as<CaptureArea>(); }
  /// Under the monitor's lock.
  void collect(const Execution& execution) noexcept;
  void write(const Capture& capture, const Execution& execution) const;

  const DumpSelection selection_;
  const std::filesystem::path folder_;
  const uint32_t ordinal_;
  const uint32_t bytes_;
  GpuBlock memory_;
  std::bitset<kMostCaptures> written_;
  bool saidFull_ = false;
};

}  // namespace clasp::validation
