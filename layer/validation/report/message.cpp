#include "validation/report/message.h"

#include <format>

#include "validation/report/phrases.h"

namespace clasp::validation {
namespace {

struct Value {
  uint64_t bits;
  Phrases* phrases;
};

const char* typeName(VkObjectType type) {
  switch (type) {
    case VK_OBJECT_TYPE_DEVICE: return "VkDevice";
    case VK_OBJECT_TYPE_COMMAND_BUFFER: return "VkCommandBuffer";
    case VK_OBJECT_TYPE_BUFFER: return "VkBuffer";
    default: return "VkPipeline";
  }
}

}  // namespace
}  // namespace clasp::validation

template <>
struct std::formatter<clasp::validation::Value> {
  std::string_view style;

  constexpr auto parse(std::format_parse_context& context) {
    auto end = context.begin();
    while (end != context.end() && *end != '}') ++end;
    style = {context.begin(), end};
    return end;
  }

  auto format(const clasp::validation::Value& value, std::format_context& context) const {
    return std::format_to(context.out(), "{}", value.phrases->phrase(value.bits, style));
  }
};

namespace clasp::validation {

const RuleIdentity& ruleOf(const Finding& finding, const Site& site) {
  const FaultInfo& info = faultInfo(finding.fault);
  return site.buildsTemplates ? info.templateRule : info.rule;
}

Message describe(const Finding& finding, const Site& site) {
  const RuleIdentity& rule = ruleOf(finding, site);
  const bool general = faultInfo(finding.fault).general;
  Message message = {rule.id, messageNumber(rule.id), finding.severity(), general, {}, site.objects};
  message.queueLabels = site.queueLabels;
  Phrases phrases(finding, site, message.objects);
  const auto valueAt = [&](size_t index) { return Value{finding.values[index], &phrases}; };
  const std::array values = {valueAt(0), valueAt(1), valueAt(2), valueAt(3)};
  const std::string record = phrases.record();

  std::string& text = message.text = std::format("{}(): ", site.command);
  // The generator has turned {input}, {record} and {text} into the last three positions.
  text += std::vformat(faultInfo(finding.fault).text, std::make_format_args(values[0], values[1], values[2], values[3],
                                                                            site.inputPath, record, finding.text));
  if (finding.record) {
    const auto& id = finding.record->clusterId;
    text += std::format(" The {} {}is at {}.", site.recordNoun, id ? std::format("has clusterID {} and ", *id) : "",
                        phrases.address(finding.record->address));
  }
  if (finding.more != 0) text += std::format(" This command has {} more of the same.", finding.more);
  if (!site.build.empty()) text += std::format(" This is {}.", site.build);
  if (finding.maybeNewer) text += " It may come from an extension that is newer than this build of Clasp.";
  if (site.consequence != nullptr) text += std::format(" {}", site.consequence);
  if (finding.cause != nullptr) {
    message.folded = true;
    text += std::format(" It probably follows from {} in {}. ({})", finding.cause->id, finding.cause->build, rule.id);
  } else if (*rule.sentence == '\0') {
    // Many programs print nothing but the text.
    text += std::format(" ({})", rule.id);
  } else {
    text += std::format("\nThe Vulkan spec states: {} (https://docs.vulkan.org/spec/latest/{}#{})", rule.sentence,
                        rule.page, rule.id);
  }
  return message;
}

std::string formatForLog(const Message& message, const Site& site) {
  const char* severity = message.severity == Severity::kError     ? "Error"
                         : message.severity == Severity::kWarning ? "Warning"
                                                                  : "Information";
  if (message.folded) return std::format("    {}: {}\n\n", severity, message.text);
  std::string text = std::format("Validation {}: [ {} ] | MessageID = {:#x}\n{}\n", severity, message.id,
                                 message.number, message.text);
  if (!message.objects.empty()) text += std::format("Objects: {}\n", message.objects.size());
  for (size_t i = 0; i < message.objects.size(); ++i) {
    text += std::format("    [{}] {}\n", i, describe(message.objects[i]));
  }
  if (!site.labels.empty()) text += std::format("Labels: {}\n", describe(site.labels));
  if (!message.queueLabels.empty()) text += std::format("Queue labels: {}\n", describe(message.queueLabels));
  return text + "\n";
}

std::string describe(const NamedObject& object) {
  const std::string name = object.name.empty() ? "" : std::format("[{}]", object.name);
  return std::format("{} {:#x}{}", typeName(object.type), object.handle, name);
}

std::string describeAddress(VkDeviceAddress address, const std::optional<AddressOwner>& owner) {
  if (!owner) return std::format("{:#x} (in no buffer)", address);
  const char* fate = owner->state == AddressOwner::kDestroyed     ? ", which was destroyed"
                     : owner->state == AddressOwner::kMemoryFreed ? ", whose memory was freed"
                                                                  : "";
  return std::format("{:#x} (offset {:#x} of {}{})", address, owner->offset, describe(owner->buffer), fate);
}

std::string describe(const std::vector<Label>& labels) {
  std::string text;
  for (size_t i = labels.size(); i-- > 0;) text += std::format("\"{}\"{}", labels[i].name, i != 0 ? " > " : "");
  return text;
}

}  // namespace clasp::validation
