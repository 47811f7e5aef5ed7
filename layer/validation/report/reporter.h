#pragma once

#include <map>
#include <mutex>
#include <set>

#include "validation/report/callbacks.h"
#include "validation/report/log.h"
#include "validation/report/report_file.h"
#include "validation_settings.h"

namespace clasp::validation {

/// Decides what becomes of one instance's findings, and sends them on. Callbacks never run at the same time.
class Reporter {
 public:
  /// Throws VulkanError if the report file cannot be written, since the run would otherwise pass unrecorded.
  Reporter(const Settings& settings, SettingReader& reader, const VkInstanceCreateInfo& info);

  /// True if the call should be skipped.
  bool report(std::span<const Finding> findings, const Site& site) noexcept;

  /// There was no memory to describe a finding, but the run must not look clean.
  void noteLostFinding() const noexcept;

  template <typename Edit>
  void editCallbacks(Edit edit) {
    const std::lock_guard lock(mutex_);
    edit(callbacks_);
  }

  bool hasReportFile() const { return file_.isOpen(); }
  void recordDevice(std::string_view name, bool active, bool deviceChecks) noexcept;
  void recordTally(const Tally& now, const Tally& before) noexcept;

 private:
  void mute(const std::string& entry, SettingReader& reader);
  bool isMuted(std::string_view id) const;
  bool reportOne(const Finding& finding, const Site& site);
  bool send(const Message& message, const Site& site) const;
  bool hasAction(std::string_view action) const;
  template <typename Write>
  void writeReport(const char* command, Write write) noexcept;

  const Settings& settings_;
  const bool actionsChosen_;
  std::set<uint32_t> mutedNumbers_;
  std::set<std::string, std::less<>> mutedSuffixes_;
  // Recursive, because a callback that breaks the rules by calling Vulkan should not also hang.
  std::recursive_mutex mutex_;
  Callbacks callbacks_;
  Log log_;
  ReportFile file_;
  bool fileFailed_ = false;
  std::map<uint32_t, uint32_t> messagesSent_;
};

}  // namespace clasp::validation
