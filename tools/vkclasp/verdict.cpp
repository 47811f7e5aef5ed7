#include "verdict.h"

#include <format>

#include "base/text.h"

namespace clasp::runner {
namespace {

std::string explainFailure(const os::ExitStatus& status) {
  if (status.startError) return "it could not be started: " + status.startError.message();
  if (status.signal != 0) return std::format("it was killed by signal {}", status.signal);
  return status.code != 0 ? std::format("it exited with status {}", status.code) : "";
}

std::string explainIdleness(const Report& report, LayerChoice layers) {
  if (report.activeDevices != 0 && layers.khronos && !report.hadKhronos) {
    return "the loader did not load Khronos' layer. Install it, or add the folder of its manifest to VK_ADD_LAYER_PATH";
  }
  if (report.activeDevices != 0) return "";
  if (report.instances == 0) {
    const std::vector<std::string> obstacles = obstaclesToLoading();
    if (!obstacles.empty()) return std::format("the layer was never loaded, and {}", join(obstacles, ", and "));
    return "the layer was never loaded. The command may have created no Vulkan instance, found no driver, cleared its "
           "environment or run with elevated privileges; VK_LOADER_DEBUG=error,layer shows what the loader did";
  }
  const char* advice = layers.simulate ? "" : ". If no device here has it, add --simulate";
  return std::format("the layer was loaded, but {} VK_NV_cluster_acceleration_structure{}",
                     report.idleDevices == 0 ? "no device was created, perhaps for want of" : "no device enabled",
                     advice);
}

std::string conclusion(const Verdict& verdict) {
  std::vector<std::string> reasons;
  if (const uint64_t count = verdict.failingFindings()) {
    reasons.push_back(std::format("{} finding{}", count, count == 1 ? "" : "s"));
  }
  if (!verdict.report.damage.empty()) reasons.push_back("findings may have been lost: " + verdict.report.damage);
  if (!verdict.commandFailure.empty()) reasons.push_back("the command failed: " + verdict.commandFailure);
  if (!verdict.nothingValidated.empty()) {
    const char* scope = verdict.report.activeDevices == 0 ? "" : " by Khronos' layer";
    reasons.push_back(std::format("nothing was validated{}: {}", scope, verdict.nothingValidated));
  }
  return reasons.empty() ? "passed" : std::format("FAILED: {}", join(reasons, "; "));
}

}  // namespace

uint64_t Verdict::failingFindings() const {
  uint64_t count = 0;
  for (const auto& [rule, found] : report.findings) count += fails(rule.first) ? found.count : 0;
  return count;
}

ExitCode Verdict::exitCode() const {
  if (failingFindings() != 0) return kFindings;
  if (!report.damage.empty()) return kRunnerFailed;
  if (!commandFailure.empty()) return kCommandFailed;
  return nothingValidated.empty() ? kPassed : kNothingValidated;
}

Verdict judge(Report report, const os::ExitStatus& status, Level failOn, LayerChoice layers) {
  std::string idleness = status.startError || !report.damage.empty() ? "" : explainIdleness(report, layers);
  return {std::move(report), failOn, explainFailure(status), std::move(idleness)};
}

std::string summarize(const Verdict& verdict) {
  const Report& report = verdict.report;
  std::string text;
  for (const auto& [rule, found] : report.findings) {
    text += std::format("vkclasp: {:>7} x {} {}\n", found.count, rule.first == Level::kError ? "error  " : "warning",
                        rule.second);
  }
  if (report.ignored != 0) text += std::format("vkclasp: {:>7} x ignored\n", report.ignored);
  if (report.activeDevices != 0) {
    text += std::format(
        "vkclasp: checked {} size queries and {} recorded builds; on the device, {} builds and {} records\n",
        report.queries, report.buildsRecorded, report.buildsExecuted, report.records);
  }
  if (report.hostOnlyDevices != 0) {
    text += std::format("vkclasp: unchecked: GPU memory on {} of {} devices, which had no device checks\n",
                        report.hostOnlyDevices, report.activeDevices);
  }
  if (report.hadKhronos) text += "vkclasp: Khronos' layer prints its own findings, which are not counted here\n";
  for (const auto& [reason, count] : report.unchecked) {
    text += std::format("vkclasp: unchecked: {} x {}\n", count, reason);
  }
  return text + std::format("vkclasp: {}.\n", conclusion(verdict));
}

}  // namespace clasp::runner
