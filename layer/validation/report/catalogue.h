// The rule catalogue (each folder's catalogue.json), with the specification's sentences added at build time.
#pragma once

#include <cstdint>
#include <string_view>

#include "validation/report/faults.h"

namespace clasp::validation {

enum class Severity : uint8_t { kError, kWarning, kInfo };

struct RuleIdentity {
  const char* id;
  /// Both are empty for a rule that the registry doesn't have.
  const char* sentence;
  const char* page;
};

/// How a finding shows that an object which its command needs was never built.
enum class Absence : uint8_t { kNever, kByAddress, kByOccupant };

struct FaultInfo {
  RuleIdentity rule;
  /// Template records repeat the cluster records' rules under other IDs.
  RuleIdentity templateRule;
  Severity severity;
  /// It may lose the device, so `drop_invalid_builds` drops the build.
  bool fatal;
  /// About the layer or the device, rather than a misuse of the API.
  bool general;
  Absence absence;
  const char* text;
};

/// A reason why something went unchecked.
struct GapInfo {
  const char* key;
  const char* text;
  /// Correct programs under default settings meet it.
  bool routine;
  /// It only follows from a finding, so it is counted with no message of its own.
  bool quiet;
};

const FaultInfo& faultInfo(uint32_t fault);
const GapInfo& gapInfo(uint32_t gap);
/// For a subject beyond the operands: a format that takes the record's path and an index.
const char* subjectPath(uint32_t subject);

/// The messageIdNumber that Khronos' layer gives an ID.
uint32_t messageNumber(std::string_view id);

}  // namespace clasp::validation
