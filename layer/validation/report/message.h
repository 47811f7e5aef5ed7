#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "track/labels.h"
#include "track/names.h"
#include "validation/report/finding.h"

namespace clasp::validation {

/// Puts names to the handles, addresses and build numbers in findings.
class Directory {
 public:
  virtual ~Directory() = default;
  virtual NamedObject name(VkObjectType type, uint64_t object) = 0;
  virtual std::optional<AddressOwner> ownerOf(VkDeviceAddress address, uint32_t usage) = 0;
  virtual std::optional<AddressOwner> formerOwnerOf(VkDeviceAddress address) = 0;
  virtual std::string describeBuild(uint32_t build) = 0;
  virtual std::string describeWrite(uint32_t write) = 0;
};

/// The call that findings belong to.
struct Site {
  const char* command;
  Directory* directory = nullptr;
  std::vector<NamedObject> objects;
  /// Newest first, as Khronos' layer has them.
  std::vector<Label> labels;
  std::vector<Label> queueLabels;
  /// As in "template build #5", once the command has a number.
  std::string build;
  const char* inputPath = "pCommandInfos->input.";
  /// The array that a finding's record index is into.
  std::string recordPath = "pCommandInfos->srcInfosArray";
  /// What a finding's record address is the address of.
  const char* recordNoun = "record";
  bool buildsTemplates = false;
  /// What the layer did about the call, if anything.
  const char* consequence = nullptr;
};

struct Message {
  const char* id;
  uint32_t number;
  Severity severity;
  /// About the layer or the device, rather than a misuse of the API.
  bool general;
  std::string text;
  std::vector<NamedObject> objects;
  std::vector<Label> queueLabels;
  /// It follows from an earlier message.
  bool folded = false;
};

const RuleIdentity& ruleOf(const Finding& finding, const Site& site);
/// The one place where findings become text.
Message describe(const Finding& finding, const Site& site);
/// The message as Khronos' layer prints its own.
std::string formatForLog(const Message& message, const Site& site);

std::string describe(const NamedObject& object);
std::string describeAddress(VkDeviceAddress address, const std::optional<AddressOwner>& owner);
/// Oldest first, as in "frame" > "shadows".
std::string describe(const std::vector<Label>& labels);

}  // namespace clasp::validation
