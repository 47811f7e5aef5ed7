#pragma once

#include <bitset>
#include <filesystem>

#include "validation/engine/device_checks.h"
#include "validation/features/cluster/dump/captured_build.h"
#include "validation/features/cluster/dump/selection.h"

namespace clasp::validation {

/// Writes what builds received to files. It exists only if dump_folder is set.
class Dumps : public Feature<Dumps, ValidatedDevice> {
 public:
  explicit Dumps(ValidatedDevice& host);

  /// Adds the last passes before and after a build, unless none of its executions can be wanted.
  void plan(const CommandBuffer& buffer, Recorder& recorder, BuildArguments& arguments) const;

 private:
  CaptureArea& area() const { return *memory_.as<CaptureArea>(); }
  /// Under the monitor's lock.
  void collect(const Execution& execution) noexcept;
  void write(const CapturedBuild& build, const Site& site) const;

  const DumpSelection selection_;
  const std::filesystem::path folder_;
  const uint32_t ordinal_;
  const uint32_t bytes_;
  GpuBlock memory_;
  std::bitset<kMostCaptures> written_;
  bool saidFull_ = false;
};

void startDumps(ValidatedDevice& device);

}  // namespace clasp::validation
