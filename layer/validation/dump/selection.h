#pragma once

#include <span>
#include <string>
#include <vector>

#include "track/labels.h"

namespace clasp::validation {

/// The builds that the setting dump_builds names.
class DumpSelection {
 public:
  explicit DumpSelection(std::span<const std::string> entries);

  bool wantsFindings() const { return findings_; }
  bool names(uint32_t number, std::span<const Label> labels) const;

 private:
  bool findings_;
  std::vector<std::pair<int64_t, int64_t>> ranges_;
  /// In lower case.
  std::vector<std::string> labels_;
};

}  // namespace clasp::validation
