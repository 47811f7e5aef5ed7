#pragma once

#include <set>

#include "validation/engine/execution.h"
#include "validation/engine/finding_reader.h"

namespace clasp::validation {

/// Hands the device's findings to the reporter, and folds those that only follow from an earlier one under it.
/// Calls must not overlap.
class FindingPoster {
 public:
  FindingPoster(ValidatedDevice& device, const FindingReader& reader) : device_(device), reader_(reader) {}

  /// `execution` is null if the command buffer has gone.
  void post(const DeviceFinding& found, const Execution* execution);
  /// For a command in which the host has found a fatal fault.
  void noteSpoilt(const CheckedCommand& command);

 private:
  void endExecution();
  void diagnose(uint32_t ticket, const CheckedCommand& command, const Site& site);
  const Cause* causeOf(const Finding& finding, uint32_t ticket, const CheckedCommand& command);
  bool showsAbsence(const Finding& finding) const;

  ValidatedDevice& device_;
  const FindingReader& reader_;
  /// The latest excerpt, and what it showed.
  uint32_t ticket_ = 0;
  std::optional<Cause> misreading_;
  /// For each kind of object, the latest fault that may have kept some from being built.
  std::array<std::optional<Cause>, kKindNone> spoilers_;
  // Of the latest execution with findings: its command and number, the IDs that have had their one folded message, and
  // what it adds to `spoilers_` for later ones.
  std::pair<uint32_t, uint32_t> current_;
  std::set<const char*> told_;
  std::array<std::optional<Cause>, kKindNone> spoils_;
};

}  // namespace clasp::validation
