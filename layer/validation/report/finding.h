#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "validation/report/catalogue.h"

namespace clasp::validation {

/// Why a host pointer or a pNext chain is rejected: a finding's second value for {0:pointer} and {0:chain}.
/// The first value is the pointer, and the third the sType found there.
enum PointerProblem : uint8_t { kNull, kMisaligned, kUnreadable, kUnwritable, kWrongStructure, kBrokenChain };

/// Where a shader made a finding.
struct RecordPlace {
  uint32_t index;
  uint64_t address;
  std::optional<uint32_t> clusterId;
};

/// A finding that explains later ones.
struct Cause {
  const char* id;
  std::string build;
};

/// One broken rule as plain data. Its text in the catalogue says what the values mean.
struct Finding {
  uint32_t fault;
  std::array<uint64_t, 4> values{};
  std::string text;
  std::optional<RecordPlace> record;
  /// How many other places in the command have the same fault and no finding of their own.
  uint32_t more = 0;
  /// The value may come from an extension newer than this build's registry, so it is only a warning.
  bool maybeNewer = false;
  const Cause* cause = nullptr;
  /// Another finding of this rule has been folded under the same cause, so this one is only counted.
  bool quiet = false;

  Severity severity() const { return maybeNewer ? Severity::kWarning : faultInfo(fault).severity; }
};

/// What the rules found in one call. It allocates nothing while the call is valid.
class Findings {
 public:
  void add(uint32_t fault, uint64_t first = 0, uint64_t second = 0, uint64_t third = 0, uint64_t fourth = 0) noexcept;
  /// These three amend the finding just added.
  void addText(std::string_view text) noexcept;
  void excuseIf(bool maybeNewer) noexcept;
  /// The driver could not survive the call.
  void withhold() noexcept { withheld_ = true; }

  /// Counts findings that were lost for lack of memory too.
  size_t count() const { return count_; }
  bool withheld() const { return withheld_; }
  bool hasErrors() const;
  std::span<const Finding> list() const { return list_; }

 private:
  std::vector<Finding> list_;
  size_t count_ = 0;
  bool withheld_ = false;
};

}  // namespace clasp::validation
