#include "validation/report/message.h"

#include <fmt/format.h>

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
struct fmt::formatter<clasp::validation::Value> {
  std::string_view style;

  constexpr auto parse(fmt::format_parse_context& context) {
    const auto* end = context.begin();
    while (end != context.end() && *end != '}') ++end;
    style = {context.begin(), end};
    return end;
  }

  auto format(const clasp::validation::Value& value, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", value.phrases->phrase(value.bits, style));
  }
};

namespace clasp::validation {

const RuleIdentity& ruleOf(const Finding& finding, const Site& site) {
  const FaultInfo& info = faultInfo(finding.fault);
  return site.buildsTemplates ? info.templateRule : info.rule;
}

Message describe(const Finding& finding, const Site& site) {
  const RuleIdentity& rule = ruleOf(finding, site);
  const bool general = finding.fault >= kFaultDeviceLost;
  Message message = {rule.id, messageNumber(rule.id), finding.severity(), general, {}, site.objects};
  Phrases phrases(finding, site, message.objects);
  const auto value = [&](size_t index) { return Value{finding.values[index], &phrases}; };

  std::string& text = message.text = fmt::format("{}(): ", site.command);
  text += fmt::format(fmt::runtime(faultInfo(finding.fault).text), value(0), value(1), value(2), value(3),
                      fmt::arg("input", site.inputPath), fmt::arg("record", phrases.record()),
                      fmt::arg("text", finding.text));
  if (finding.record) {
    const auto& id = finding.record->clusterId;
    text += fmt::format(" The record {}is at {}.", id ? fmt::format("has clusterID {} and ", *id) : "",
                        phrases.address(finding.record->address));
  }
  if (finding.more == 1) text += " 1 more record does the same.";
  if (finding.more > 1) text += fmt::format(" {} more records do the same.", finding.more);
  if (finding.maybeNewer) text += " It may come from an extension that is newer than this build of Clasp.";
  if (site.consequence != nullptr) text += fmt::format(" {}", site.consequence);
  if (*rule.sentence != '\0') {
    text += fmt::format("\nThe Vulkan spec states: {} (https://docs.vulkan.org/spec/latest/{}#{})", rule.sentence,
                        rule.page, rule.id);
  }
  return message;
}

std::string formatForLog(const Message& message, const Site& site) {
  const char* severity = message.severity == Severity::kError     ? "Error"
                         : message.severity == Severity::kWarning ? "Warning"
                                                                  : "Information";
  std::string text = fmt::format("Validation {}: [ {} ] | MessageID = {:#x}\n{}\n", severity, message.id,
                                 message.number, message.text);
  if (!message.objects.empty()) text += fmt::format("Objects: {}\n", message.objects.size());
  for (size_t i = 0; i < message.objects.size(); ++i) {
    text += fmt::format("    [{}] {}\n", i, describe(message.objects[i]));
  }
  if (!site.labels.empty()) text += fmt::format("Labels: {}\n", describe(site.labels));
  return text + "\n";
}

std::string describe(const NamedObject& object) {
  const std::string name = object.name.empty() ? "" : fmt::format("[{}]", object.name);
  return fmt::format("{} {:#x}{}", typeName(object.type), object.handle, name);
}

std::string describeAddress(VkDeviceAddress address, const std::optional<AddressOwner>& owner) {
  if (!owner) return fmt::format("{:#x} (in no buffer)", address);
  const char* fate = owner->state == AddressOwner::kDestroyed     ? ", which was destroyed"
                     : owner->state == AddressOwner::kMemoryFreed ? ", whose memory was freed"
                                                                  : "";
  return fmt::format("{:#x} (offset {:#x} of {}{})", address, owner->offset, describe(owner->buffer), fate);
}

std::string describe(const std::vector<Label>& labels) {
  std::string text;
  for (size_t i = labels.size(); i-- > 0;) text += fmt::format("\"{}\"{}", labels[i].name, i != 0 ? " > " : "");
  return text;
}

}  // namespace clasp::validation
