#include "validation/report/reporter.h"

#include <algorithm>
#include <format>
#include <utility>

#include "base/text.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

constexpr size_t kSuffixDigits = 5;

/// A callback that calls exit re-enters the layer from the program's exit handlers, and must not be called again.
thread_local bool insideCallback = false;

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
    deliver();
    if (fileFailed_) throw VulkanError(VK_ERROR_INITIALIZATION_FAILED);
  }
  for (const std::string& problem : reader.problems()) {
    const Finding finding = {kFaultSetting, {}, problem};
    report({&finding, 1}, site);
  }
  callbacks_ = {};
}

Reporter::~Reporter() { logUndelivered(); }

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

bool Reporter::actsOn(Severity severity) {
  const char* flag = severity == Severity::kError ? "error" : severity == Severity::kWarning ? "warn" : "info";
  return contains(settings_.reportFlags, flag) && (actionsChosen_ || log_.isFile() || !hasCallbacks());
}

bool Reporter::hasCallbacks() {
  const std::lock_guard lock(mutex_);
  return !callbacks_.empty();
}

bool Reporter::report(std::span<const Finding> findings, const Site& site) noexcept {
  // All are written down before any callback runs, since a callback may well end the program.
  std::vector<Delivery> deliveries;
  for (const Finding& finding : findings) {
    const bool kept = attempt([&] {
      if (auto delivery = admit(finding, site)) deliveries.push_back(std::move(*delivery));
    });
    if (!kept) noteLostFinding();
  }
  deliver();
  bool skip = false;
  for (const Delivery& delivery : deliveries) {
    const bool sent = attempt([&] {
      skip = callBack(delivery) || skip;
      skip = (hasAction("FAIL") && actsOn(delivery.message.severity)) || skip;
    });
    if (!sent) noteLostFinding();
  }
  return skip;
}

void Reporter::post(std::span<const Finding> findings, const Site& site) noexcept {
  for (const Finding& finding : findings) {
    const bool kept = attempt([&] {
      if (const auto delivery = admit(finding, site)) enqueue(*delivery);
    });
    if (!kept) noteLostFinding();
  }
}

void Reporter::enqueue(const Delivery& delivery) {
  if ((!delivery.breaks && !hasCallbacks()) || queue_.push(delivery)) return;
  if (!overflowed_.exchange(true)) {
    std::fprintf(stderr, "%s: too many findings are waiting for the program's next call, so some are only logged\n",
                 kLayerName);
  }
  logInstead(delivery);
}

void Reporter::deliverQueued() noexcept {
  while (const std::optional<Delivery> delivery = queue_.pop()) {
    if (!attempt([&] { callBack(*delivery); })) noteLostFinding();
  }
}

void Reporter::logUndelivered() noexcept {
  while (const std::optional<Delivery> delivery = queue_.pop()) {
    if (!attempt([&] { logInstead(*delivery); })) noteLostFinding();
  }
}

void Reporter::logInstead(const Delivery& delivery) const {
  if (delivery.logged || delivery.message.severity == Severity::kInfo) return;
  log_.write(formatForLog(delivery.message, {.labels = delivery.labels}));
}

void Reporter::noteLostFinding() const noexcept {
  std::fprintf(stderr, "%s: out of memory, so a finding was lost\n", kLayerName);
  if (file_.isOpen()) file_.markIncomplete();
}

std::optional<Delivery> Reporter::admit(const Finding& finding, const Site& site) {
  const char* id = ruleOf(finding, site).id;
  if (isMuted(id)) return std::nullopt;
  std::unique_lock lock(mutex_);
  const uint64_t ordinal = ++messageCounts_[{id, finding.severity()}];
  lock.unlock();

  // Each message about the layer itself says something different, and is sent once anyway.
  const bool limited = settings_.enableMessageLimit && !faultInfo(finding.fault).general;
  const uint32_t limit = limited ? settings_.duplicateMessageLimit : 0;
  if (limit != 0 && ordinal > limit) {
    const uint64_t count = uint64_t{finding.more} + 1;
    if (file_.isOpen()) writeReport(site.command, [&] { file_.writeRepeat(id, finding.severity(), count); });
    return std::nullopt;
  }
  Message message = describe(finding, site);
  if (file_.isOpen()) writeReport(site.command, [&] { file_.writeFinding(message, finding, site); });
  if (ordinal == limit) {
    message.text.insert(0,
                        std::format("(This is the last time this ID is reported{}: duplicate_message_limit is {}.)\n",
                                    message.severity == Severity::kError ? "" : " at this severity", limit));
  }
  Delivery delivery = announce(std::move(message), site);
  delivery.firstOfItsKind = ordinal == 1;
  return delivery;
}

Delivery Reporter::announce(Message message, const Site& site) {
  const bool acts = actsOn(message.severity);
  const bool logs = acts && hasAction("LOG_MSG");
  if (logs) log_.write(formatForLog(message, site));
  if (acts && (hasAction("DEBUG_OUTPUT") || !actionsChosen_)) os::writeToDebugger(formatForLog(message, site));
  return {.message = std::move(message), .labels = site.labels, .logged = logs, .breaks = acts && hasAction("BREAK")};
}

bool Reporter::callBack(const Delivery& delivery) {
  if (insideCallback) {
    logInstead(delivery);
    return false;
  }
  std::unique_lock lock(mutex_);
  // A copy is safe to use unlocked: a program may not destroy a messenger while another thread is in a Vulkan call.
  const Callbacks callbacks = callbacks_;
  lock.unlock();

  bool skip = false;
  insideCallback = true;
  const bool called = attempt([&] { skip = callbacks.deliver(delivery.message, delivery.labels); });
  insideCallback = false;
  if (!called) noteLostFinding();
  if (delivery.breaks) os::breakIntoDebugger();
  return skip;
}

void Reporter::recordDevice(std::string_view name, bool active, bool deviceChecks) noexcept {
  if (file_.isOpen()) writeReport("vkCreateDevice", [&] { file_.writeDevice(name, active, deviceChecks); });
}

void Reporter::recordTally(const Tally& now, const Tally& before) noexcept {
  writeReport("vkQueueSubmit", [&] { file_.writeTally(now, before); });
}

template <typename Write>
void Reporter::writeReport(const char* command, Write write) noexcept {
  try {
    write();
  } catch (const std::exception& error) {
    if (fileFailed_.exchange(true)) return;
    file_.markIncomplete();
    attempt([&] {
      const Site site = {command};
      const std::string text =
          std::format("report_file \"{}\" cannot be written: {}.", settings_.reportFile, error.what());
      Delivery delivery = announce(describe({kFaultReportFile, {}, text}, site), site);
      delivery.firstOfItsKind = true;
      enqueue(delivery);
    });
  }
}

}  // namespace clasp::validation
