#include "verdict.h"

#include <format>

#include "base/text.h"

namespace clasp::runner {
namespace {

std::string explainFailure(const os::ExitStatus& status) {
  if (status.startError) return "it could not be started: " + status.startError.message();
  if (status.signal != 0) return std::format("it was killed by signal {}", status.signal);
  // On Windows, a crash ends a process with the exception's code, which people know in hexadecimal.
  if (status.code < 0) return std::format("it ended with status 0x{:08X}", static_cast<uint32_t>(status.code));
  return status.code != 0 ? std::format("it exited with status {}", status.code) : "";
}

std::string explainIdleness(const Report& report, const Notes& notes, const LayerChoice& layers) {
  if (report.sum(&Process::instances) == 0) {
    const std::vector<std::string> obstacles = obstaclesToLoading();
    if (!obstacles.empty()) return std::format("the layer was never loaded, and {}", join(obstacles, ", and "));
    return "the layer was never loaded. The command may have created no Vulkan instance, found no driver, cleared its "
           "environment or run with elevated privileges; VK_LOADER_DEBUG=error,layer shows what the loader did";
  }
  std::string advice = layers.simulate ? "" : ". If no device here has it, add --simulate";
  if (const auto obstacles = obstaclesToLoading(); layers.simulate && !obstacles.empty()) {
    advice = ". The simulator may not have been loaded: " + join(obstacles, ", and ");
  } else if (layers.simulate && report.sum(&Process::idleDevices) == 0) {
    return std::format(
        "the layer was loaded, but no device was created. If the program insists on something that it never uses, "
        "add --pretend {}",
        notes.lacking.empty() ? "EXTENSION"
                              : "NAME. Of what programs often ask for, this driver lacks " + join(notes.lacking, ", "));
  }
  return std::format(
      "the layer was loaded, but {} VK_NV_cluster_acceleration_structure{}",
      report.sum(&Process::idleDevices) == 0 ? "no device was created, perhaps for want of" : "no device enabled",
      advice);
}

std::string explainDeafness(const Report& report) {
  for (const Process& process : report.processes | std::views::values) {
    if (process.activeDevices + process.idleDevices == 0 || process.instancesHeard != 0) continue;
    if (process.instancesWithKhronos == 0) {
      return "the loader did not load Khronos' layer. Install it, or add the folder of its manifest to "
             "VK_ADD_LAYER_PATH";
    }
    return "vkclasp could not hear it, since a process or vkconfig chose other layers or another order";
  }
  return "";
}

std::string explainAbsence(const Report& report, const Notes& notes, Stragglers stragglers, const LayerChoice& layers) {
  if (stragglers == Stragglers::kInterrupted) return "vkclasp was interrupted while processes were still running";
  if (report.sum(&Process::activeDevices) == 0)
    return "nothing was validated: " + explainIdleness(report, notes, layers);
  const std::string deafness = layers.khronos ? explainDeafness(report) : "";
  return deafness.empty() ? "" : "nothing was validated by Khronos' layer: " + deafness;
}

/// One process that built nothing doesn't spoil a run, but one that built without device checks does.
std::string explainUncheckedWork(const Report& report) {
  std::vector<std::string> reasons;
  const auto builtUnchecked = [](const Process& process) {
    return process.hostOnlyDevices != 0 && process.buildsRecorded != 0;
  };
  if (std::ranges::any_of(report.processes | std::views::values, builtUnchecked)) {
    reasons.emplace_back("device checks were off");
  }
  std::vector<std::string> gaps;
  for (const auto& [reason, gap] : report.unchecked) {
    if (!gap.routine) gaps.push_back(reason);
  }
  if (!gaps.empty()) reasons.push_back(std::format("work went unchecked ({})", join(gaps, ", ")));
  if (!reasons.empty() || report.sum(&Process::buildsExecuted) != 0) return join(reasons, ", and ");

  if (report.sum(&Process::buildsRecorded) != 0) return "cluster builds were recorded, but none was executed";
  if (report.sum(&Process::queries) != 0) return "sizes were queried, but no cluster build was recorded";
  return "the extension was enabled, but no cluster command was used";
}

}  // namespace

bool Verdict::fails(const Rule& rule) const {
  if (policy.allowUnchecked && rule.id == "CLASP-checks-incomplete") return false;
  return rule.level <= policy.failOn;
}

uint64_t Verdict::failingFindings() const {
  uint64_t count = 0;
  for (const auto& [rule, found] : report.findings) count += fails(rule) ? found.count : 0;
  return count;
}

ExitCode Verdict::exitCode() const {
  if (failingFindings() != 0) return kFindings;
  if (!report.damage.empty()) return kRunnerFailed;
  if (!commandFailure.empty()) return kCommandFailed;
  return !notValidated.empty() || failsAsUnchecked() ? kNotChecked : kPassed;
}

Verdict judge(Report report, Notes notes, const os::ExitStatus& status, Stragglers stragglers, const Policy& policy) {
  Verdict verdict = {std::move(report), std::move(notes), policy, stragglers, explainFailure(status)};
  if (!verdict.notes.pretences.empty()) {
    verdict.commandFailure +=
        std::format("{}it used what is only pretended: {}", verdict.commandFailure.empty() ? "" : ", and ",
                    join(verdict.notes.pretences, ", "));
  }
  if (status.startError || !verdict.report.damage.empty()) return verdict;
  verdict.notValidated = explainAbsence(verdict.report, verdict.notes, stragglers, policy.layers);
  if (verdict.report.sum(&Process::activeDevices) != 0) verdict.uncheckedWork = explainUncheckedWork(verdict.report);
  return verdict;
}

}  // namespace clasp::runner
