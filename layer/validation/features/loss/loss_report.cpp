// Says what the builds were doing when the device was lost.
#include <format>

#include "validation/engine/device_checks.h"
#include "validation/features/loss/driver_faults.h"

namespace clasp::validation {
namespace {

constexpr size_t kMostListed = 16;

/// One execution of a build, apart from its command buffer, which the program may reset.
struct BuildSummary {
  CheckedCommand command;
  uint32_t count;
  uint32_t findings;
  std::array<char, 88> label;
};

class LossReport : public Feature<LossReport, ValidatedDevice> {
 public:
  explicit LossReport(ValidatedDevice& host);

 private:
  void remember(const Execution& execution, uint32_t findings);
  std::string describeBuilds(std::span<const Execution> unfinished) const;
  void report(const char* command) noexcept;

  // The monitor's lock guards these three.
  std::array<BuildSummary, 8> last_{};
  uint64_t finished_ = 0;
  uint64_t withFindings_ = 0;
  std::atomic<bool> reported_{false};
};

std::string describeChecks(uint32_t count, uint32_t findings) {
  return std::format("{} records, {}", count, findings == 0 ? "checks clean" : std::format("{} findings", findings));
}

std::string describeUnfinished(ValidatedDevice& device, const Execution& execution) {
  const CheckedCommand& command = execution.command();
  const Site site = execution.site();
  const bool started = execution.hasReached(&Progress::started);
  std::string checks = started ? "its checks had not finished" : "not checked";
  if (execution.hasReached(&Progress::checked)) {
    checks = describeChecks(loadFromDevice(command.progress->count),
                            loadFromDevice(command.progress->findings) - command.counted.findings);
  }
  return std::format("\n  {}: {} #{} {}{}in {}: {}; {}", started ? "running" : "not started", command.noun,
                     command.number, describe(site.labels), site.labels.empty() ? "" : " ",
                     describe(site.objects.front()), checks, command.kind->describe(device, command, true));
}

std::string describeFinished(ValidatedDevice& device, const BuildSummary& summary) {
  const std::string label = summary.label[0] != '\0' ? std::format(" \"{}\"", summary.label.data()) : "";
  return std::format("\n  finished: {} #{}{}: {}; {}", summary.command.noun, summary.command.number, label,
                     describeChecks(summary.count, summary.findings),
                     summary.command.kind->describe(device, summary.command, false));
}

LossReport::LossReport(ValidatedDevice& host) : Feature(host) {
  device.checks->monitor.finished.subscribe(
      [this](VkQueue /*queue*/, const Execution& execution, uint32_t findings) { remember(execution, findings); });
  device.require<QueueEvents>().deviceLost.subscribe([this](const char* command) { report(command); });
}

void LossReport::remember(const Execution& execution, uint32_t findings) {
  const CheckedCommand& command = execution.command();
  if (!command.isBuild()) return;
  findings += command.hostFindings;
  BuildSummary& summary = last_[finished_++ % last_.size()];
  summary = {command, loadFromDevice(command.progress->count), findings, {}};
  execution.innermostLabel().copy(summary.label.data(), summary.label.size() - 1);
  if (findings != 0) ++withFindings_;
}

std::string LossReport::describeBuilds(std::span<const Execution> unfinished) const {
  size_t running = 0;
  size_t waiting = 0;
  std::string listed;
  for (uint64_t i = finished_ - std::min<uint64_t>(finished_, last_.size()); i < finished_; ++i) {
    listed += describeFinished(device, last_[i % last_.size()]);
  }
  for (const Execution& execution : unfinished) {
    if (!execution.command().isBuild()) continue;
    const bool started = execution.hasReached(&Progress::started);
    if (++(started ? running : waiting) <= kMostListed) listed += describeUnfinished(device, execution);
  }

  std::string text = "The device was lost. ";
  if (running + waiting + withFindings_ == 0) {
    text += std::format("Every build that was checked ({}) had finished and was clean.", finished_);
  } else {
    text += std::format("Of the builds, {} had finished ({} with findings), {} were running and {} had not started.",
                        finished_, withFindings_, running, waiting);
  }
  if (device.tallies.hasGaps()) text += " Some work went unchecked: see CLASP-checks-incomplete.";
  return text + listed;
}

void LossReport::report(const char* command) noexcept {
  if (reported_.exchange(true)) return;
  const bool reported = attempt([&] {
    Finding finding = {kFaultDeviceLost};
    device.checks->monitor.visitUnfinished([&](auto unfinished) { finding.text = describeBuilds(unfinished); });
    finding.text += DriverFaults::of(device).describe();
    device.tallies.flush();
    device.reporter.report({&finding, 1}, device.siteOf(command));
  });
  if (!reported) device.reporter.noteLostFinding();
}

}  // namespace

void startLoss(ValidatedDevice& device) {
  if (device.checks == nullptr) return;
  device.require<DriverFaults>();
  device.require<LossReport>();
}

}  // namespace clasp::validation
