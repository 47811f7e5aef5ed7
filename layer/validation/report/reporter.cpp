#include "validation/report/reporter.h"

#include <algorithm>
#include <format>
#include <utility>

#include "base/text.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

constexpr size_t kSuffixDigits = 5;

bool contains(const std::vector<std::string>& list, std::string_view item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

}  // namespace

Reporter::Reporter(const Settings& settings, SettingReader& reader, const VkInstanceCreateInfo& info)
    : settings_(settings), actionsChosen_(reader.wasGiven("debug_action")), callbacks_(Callbacks::chainedTo(info)) {
  for (const std::string& entry : settings.messageIdFilter) mute(entry, reader);
  if (const std::error_code error = log_.open(settings.logFilename)) {
    reader.reject("log_filename", settings.logFilename,
                  std::format("a file that can be written ({})", error.message()));
  }
  const Site site = {"vkCreateInstance"};
  if (!settings.reportFile.empty()) {
    writeReport(site.command, [&] { file_.open(settings.reportFile); });
    if (fileFailed_) throw VulkanError(VK_ERROR_INITIALIZATION_FAILED);
  }
  for (const std::string& problem : reader.problems()) reportOne({kFaultSetting, {}, problem}, site);
  callbacks_ = {};
}

void Reporter::mute(const std::string& entry, SettingReader& reader) {
  if (const auto number = parseInteger(entry); number && *number >= INT32_MIN && *number <= UINT32_MAX) {
    mutedNumbers_.insert(static_cast<uint32_t>(*number));
    if (entry.size() == kSuffixDigits) mutedSuffixes_.insert("-" + entry);
  } else if (std::isalpha(static_cast<unsigned char>(entry.front())) != 0 && entry.find('-') != std::string::npos) {
    // The list may be shared with Khronos' layer, so an ID that Clasp doesn't have is no mistake.
    mutedSuffixes_.insert(lowerCase(entry));
  } else {
    reader.reject("message_id_filter", entry, "a message ID or number");
  }
}

bool Reporter::isMuted(std::string_view id) const {
  return mutedNumbers_.contains(messageNumber(id)) || mutedSuffixes_.contains(lowerCase(id)) ||
         mutedSuffixes_.contains(id.substr(id.size() - kSuffixDigits - 1));
}

bool Reporter::hasAction(std::string_view action) const {
  return contains(settings_.debugAction, std::format("VK_DBG_LAYER_ACTION_{}", action));
}

bool Reporter::report(std::span<const Finding> findings, const Site& site) noexcept {
  const std::lock_guard lock(mutex_);
  bool skip = false;
  for (const Finding& finding : findings) {
    if (!attempt([&] { skip = reportOne(finding, site) || skip; })) noteLostFinding();
  }
  return skip;
}

void Reporter::noteLostFinding() const noexcept {
  std::fprintf(stderr, "%s: out of memory, so a finding was lost\n", kLayerName);
  if (file_.isOpen()) file_.markIncomplete();
}

bool Reporter::reportOne(const Finding& finding, const Site& site) {
  const char* id = ruleOf(finding, site).id;
  if (isMuted(id)) return false;
  const uint32_t limit = settings_.enableMessageLimit ? settings_.duplicateMessageLimit : 0;
  // Each message about the layer itself says something different, and is sent once anyway.
  const bool limited = limit != 0 && !faultInfo(finding.fault).general;
  uint32_t& sent = messagesSent_[messageNumber(id)];
  if (limited && sent == limit) {
    const uint64_t count = uint64_t{finding.more} + 1;
    if (file_.isOpen()) writeReport(site.command, [&] { file_.writeRepeat(id, finding.severity(), count); });
    return false;
  }
  Message message = describe(finding, site);
  // The file comes first, since a callback may well abort the program.
  if (file_.isOpen()) writeReport(site.command, [&] { file_.writeFinding(message, finding, site); });
  if (limited && ++sent == limit) {
    message.text.insert(
        0, std::format("(This is the last time this ID is reported: duplicate_message_limit is {}.)\n", limit));
  }
  return send(message, site);
}

bool Reporter::send(const Message& message, const Site& site) const {
  const char* flag = message.severity == Severity::kError     ? "error"
                     : message.severity == Severity::kWarning ? "warn"
                                                              : "info";
  const bool acts = contains(settings_.reportFlags, flag) && (actionsChosen_ || callbacks_.empty() || log_.isFile());
  if (acts && hasAction("LOG_MSG")) log_.write(formatForLog(message, site));
  if (acts && (hasAction("DEBUG_OUTPUT") || !actionsChosen_)) os::writeToDebugger(formatForLog(message, site));
  const bool skip = callbacks_.deliver(message, site);
  if (acts && hasAction("BREAK")) os::breakIntoDebugger();
  return skip || (acts && hasAction("FAIL"));
}

void Reporter::recordDevice(std::string_view name, bool active, bool deviceChecks) noexcept {
  if (file_.isOpen()) writeReport("vkCreateDevice", [&] { file_.writeDevice(name, active, deviceChecks); });
}

void Reporter::recordTally(const Tally& now, const Tally& before) noexcept {
  writeReport("vkQueueSubmit", [&] { file_.writeTally(now, before); });
}

template <typename Write>
void Reporter::writeReport(const char* command, Write write) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    write();
  } catch (const std::exception& error) {
    if (std::exchange(fileFailed_, true)) return;
    attempt([&] {
      file_.markIncomplete();
      const Site site = {command};
      const std::string text =
          std::format("report_file \"{}\" cannot be written: {}.", settings_.reportFile, error.what());
      send(describe({kFaultReportFile, {}, text}, site), site);
    });
  }
}

}  // namespace clasp::validation
