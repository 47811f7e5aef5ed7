#include "validation/report/reporter.h"

#include <algorithm>
#include <format>
#include <utility>

#include "vk/vulkan_util.h"

namespace clasp::validation {
namespace {

/// A callback that calls exit re-enters the layer from the program's exit handlers, and must not be called again.
thread_local bool insideCallback = false;

}  // namespace

Reporter::Reporter(const Settings& settings, SettingReader& reader, const VkInstanceCreateInfo& info)
    : settings_(settings),
      actionsChosen_(reader.wasGiven("debug_action")),
      filter_(settings.messageIdFilter, reader),
      callbacks_(Callbacks::chainedTo(info)) {
  if (const std::error_code error = log_.open(settings.logFilename)) {
    reader.reject("log_filename", settings.logFilename,
                  std::format("a file that can be written ({})", error.message()));
  }
  const Site site = {"vkCreateInstance"};
  if (!settings.reportFile.empty() || !Run::enclosing().empty()) {
    writeReport(site.command, [&] {
      file_.open(settings.reportFile);
      recordSettings(reader);
    });
    deliver();
    if (fileFailed_) throw VulkanError(VK_ERROR_INITIALIZATION_FAILED);
  }
  for (const std::string& problem : reader.problems()) {
    const Finding finding = {kFaultSetting, {}, problem};
    report({&finding, 1}, site);
  }
  callbacks_ = {};
}

Reporter::~Reporter() {
  flushMuted();
  logUndelivered();
}

void Reporter::recordSettings(const SettingReader& reader) const {
  const std::span<const Run> runs = file_.runs();
  const bool redirected = !runs.empty() && settings_.reportFile != runs.back().report;
  const std::pair<const char*, bool> weakening[] = {
      {"device_checks", !settings_.deviceChecks},
      {"barrier_checks", !settings_.barrierChecks},
      {"device_memory_budget", settings_.deviceMemoryBudget < Settings().deviceMemoryBudget},
      {"drop_invalid_builds", settings_.dropInvalidBuilds},
      {"debug_action", hasAction("FAIL")},
      {"message_id_filter", !settings_.messageIdFilter.empty()},
      {"report_file", redirected},
  };
  for (const auto& [key, weakens] : weakening) {
    const SettingReader::Given* given = reader.given(key);
    if (weakens && given != nullptr) file_.writeSetting(key, given->value, given->source);
  }
  if (redirected && reader.given("report_file") == nullptr) {
    file_.writeSetting("report_file", "", "a process that cleared the variable VK_CLASP_REPORT_FILE");
  }
  if (const std::string value = os::environment("CLASP_DISABLE"); !value.empty()) {
    file_.writeSetting("CLASP_DISABLE", value, "the environment");
  }
}

bool Reporter::isFatal(uint32_t fault, bool buildsTemplates) const noexcept {
  const FaultInfo& info = faultInfo(fault);
  bool muted = false;
  if (info.fatal && settings_.dropInvalidBuilds) {
    attempt([&] { muted = filter_.mutes((buildsTemplates ? info.templateRule : info.rule).id); });
  }
  return info.fatal && !muted;
}

bool Reporter::hasAction(std::string_view action) const {
  return std::ranges::contains(settings_.debugAction, std::format("VK_DBG_LAYER_ACTION_{}", action));
}

bool Reporter::actsOn(Severity severity) {
  const char* flag = severity == Severity::kError ? "error" : severity == Severity::kWarning ? "warn" : "info";
  return std::ranges::contains(settings_.reportFlags, flag) && (actionsChosen_ || log_.isFile() || !hasCallbacks());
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
  const char* skippedBy = nullptr;
  bool general = true;
  for (const Delivery& delivery : deliveries) {
    general = general && delivery.message.general;
    const bool sent = attempt([&] {
      if (callBack(delivery)) skippedBy = "callback";
      if (hasAction("FAIL") && actsOn(delivery.message.severity)) skippedBy = "debug_action";
    });
    if (!sent) noteLostFinding();
  }
  if (skippedBy != nullptr && !general && file_.isOpen()) {
    writeReport(site.command, [&] { file_.writeSkip(site.command, skippedBy); });
  }
  return skippedBy != nullptr;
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
  const bool muted = filter_.mutes(id);
  std::unique_lock lock(mutex_);
  Counts& counts = counts_[{id, finding.severity()}];
  if (muted) {
    counts.muted += uint64_t{finding.more} + 1;
    const bool due = isWorthWriting(counts.muted, counts.mutedWritten);
    lock.unlock();
    if (due) flushMuted();
    return std::nullopt;
  }
  const uint64_t ordinal = finding.quiet ? 0 : ++counts.messages;
  lock.unlock();

  // Each message about the layer itself says something different, and is sent once anyway.
  const bool limited = settings_.enableMessageLimit && !faultInfo(finding.fault).general;
  const uint32_t limit = limited ? settings_.duplicateMessageLimit : 0;
  if (finding.quiet || (limit != 0 && ordinal > limit)) {
    if (file_.isOpen()) writeReport(site.command, [&] { file_.writeRepeat(id, finding); });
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

void Reporter::recordTally(uint32_t device, const Tally& now, const Tally& before) noexcept {
  writeReport("vkQueueSubmit", [&] { file_.writeTally(device, now, before); });
}

void Reporter::openPendingCount(PendingCount& count) noexcept {
  writeReport("vkCreateDevice", [&] { count.open(file_.runs()); });
}

void Reporter::flushMuted() noexcept {
  if (!file_.isOpen()) return;
  writeReport("vkQueueSubmit", [&] {
    const std::lock_guard lock(mutex_);
    for (auto& [kind, counts] : counts_) {
      const uint64_t news = counts.muted - std::exchange(counts.mutedWritten, counts.muted);
      if (news != 0) file_.writeMuted(kind.first, kind.second, news);
    }
  });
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
      const std::string text = std::format("report_file cannot be written: {}.", error.what());
      Delivery delivery = announce(describe({kFaultReportFile, {}, text}, site), site);
      delivery.firstOfItsKind = true;
      enqueue(delivery);
    });
  }
}

}  // namespace clasp::validation
