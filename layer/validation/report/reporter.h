#pragma once

#include <map>
#include <mutex>

#include "validation/report/callback_queue.h"
#include "validation/report/callbacks.h"
#include "validation/report/log.h"
#include "validation/report/message_filter.h"
#include "validation/report/report_file.h"
#include "validation/report/run_link.h"
#include "validation_settings.h"

namespace clasp::validation {

/// Decides what becomes of one instance's findings, and sends them on. Callbacks run under no lock.
class Reporter {
 public:
  /// Throws VulkanError if the report file cannot be written, since the run would otherwise pass unrecorded.
  Reporter(const Settings& settings, SettingReader& reader, const VkInstanceCreateInfo& info);
  ~Reporter();

  /// Only inside a program's call, with none of the layer's locks held. What was posted is delivered first.
  /// True if the call should be skipped.
  bool report(std::span<const Finding> findings, const Site& site) noexcept;
  /// From any thread, under any lock that the site's directory doesn't take. The log and the report file get the
  /// findings now, and callbacks at the next deliver().
  void post(std::span<const Finding> findings, const Site& site) noexcept;
  /// Runs the callbacks for what was posted. Only where report() may be called.
  void deliver() noexcept {
    if (!queue_.empty()) [[unlikely]] {
      deliverQueued();
    }
  }
  /// The process is ending, so what was posted goes to the log, since no callback will hear of it.
  void logUndelivered() noexcept;

  /// There was no memory to describe a finding, but the run must not look clean.
  void noteLostFinding() const noexcept;

  template <typename Edit>
  void editCallbacks(Edit edit) {
    const std::lock_guard lock(mutex_);
    edit(callbacks_);
  }

  /// A muted rule never drops a build, since nothing would say why it is missing.
  bool isFatal(uint32_t fault, bool buildsTemplates) const noexcept;

  bool mutes(std::string_view id) const { return filter_.mutes(id); }
  bool hasReportFile() const { return file_.isOpen(); }
  void recordDevice(std::string_view name, bool active, bool deviceChecks) noexcept;
  void recordTally(uint32_t device, const Tally& now, const Tally& before) noexcept;
  void openPendingCount(PendingCount& count) noexcept;
  /// Makes the report's counts of muted findings exact.
  void flushMuted() noexcept;

 private:
  struct Counts {
    uint64_t messages = 0;
    uint64_t muted = 0;
    uint64_t mutedWritten = 0;
  };

  /// Those that can keep a fault from being found or seen.
  void recordSettings(const SettingReader& reader) const;
  /// Counts, records and logs a finding. Returns what is left to do, unless it is muted or over the limit.
  std::optional<Delivery> admit(const Finding& finding, const Site& site);
  Delivery announce(Message message, const Site& site);
  void enqueue(const Delivery& delivery);
  void deliverQueued() noexcept;
  bool callBack(const Delivery& delivery);
  void logInstead(const Delivery& delivery) const;
  bool hasCallbacks();
  bool actsOn(Severity severity);
  bool hasAction(std::string_view action) const;
  template <typename Write>
  void writeReport(const char* command, Write write) noexcept;

  const Settings& settings_;
  const bool actionsChosen_;
  const MessageFilter filter_;
  Log log_;
  ReportFile file_;
  std::atomic<bool> fileFailed_ = false;
  CallbackQueue queue_;
  std::atomic<bool> overflowed_ = false;

  /// Guards what follows. No other lock of the layer's is taken under it.
  std::mutex mutex_;
  Callbacks callbacks_;
  /// By severity too, so that warnings never use up the limit of an error with the same ID.
  std::map<std::pair<std::string_view, Severity>, Counts> counts_;
};

}  // namespace clasp::validation
