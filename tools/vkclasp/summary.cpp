#include "summary.h"

#include <format>

#include "base/text.h"

namespace clasp::runner {
namespace {

using Lines = std::vector<std::string>;

std::string counted(uint64_t count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string row(uint64_t count, const Rule& rule, std::string_view remark) {
  return std::format("{:>7} x {} {}{}", count, rule.level == Level::kError ? "error  " : "warning", rule.id, remark);
}

/// Those whose cause is listed. One that `--ignore` has removed explains nothing.
uint64_t foldedCount(const Report& report, const RuleFindings& found) {
  uint64_t count = 0;
  for (const auto& [cause, following] : found.following) {
    const auto isCause = [&](const auto& other) {
      return other.first.id == cause && other.first.level == Level::kError;
    };
    if (std::ranges::any_of(report.findings, isCause)) count += following;
  }
  return count;
}

void listConsequences(const Report& report, const Rule& cause, Lines& lines) {
  if (cause.byKhronos || cause.level != Level::kError) return;
  uint64_t count = 0;
  std::set<std::string_view> ids;
  for (const auto& [rule, found] : report.findings) {
    const auto following = found.following.find(cause.id);
    if (following == found.following.end()) continue;
    count += following->second;
    ids.insert(rule.id);
  }
  if (count == 0) return;
  lines.push_back(std::format("          and {} probably following from it, under {}", counted(count, "finding"),
                              ids.size() == 1 ? std::string(*ids.begin()) : counted(ids.size(), "ID")));
}

void listFindings(const Verdict& verdict, Lines& lines) {
  const Report& report = verdict.report;
  // A process that ends abruptly may not have lived to hear of its last findings.
  const bool abrupt = !verdict.commandFailure.empty() || report.unchecked.contains(kUnfinished);
  for (const auto& [rule, found] : report.findings) {
    const uint64_t own = found.count - foldedCount(report, found);
    if (own == 0) continue;
    lines.push_back(row(own, rule, rule.byKhronos ? " (Khronos' layer)" : ""));
    listConsequences(report, rule, lines);
    if ((!abrupt && rule.id != "CLASP-dump-incomplete") || rule.byKhronos) continue;
    // Each line gets the prefix, so that no name of the program's can pass for a command to a CI service.
    for (const std::string& line : split(found.firstMessage, "\r\n")) lines.push_back("          " + line);
  }
  for (const auto& [rule, count] : report.muted) lines.push_back(row(count, rule, " (muted)"));
  for (const auto& [rule, count] : report.falseAlarms) {
    lines.push_back(row(count, rule, " (not counted: a known false alarm of Khronos' layer)"));
  }
  if (report.ignored != 0) lines.push_back(std::format("{:>7} x ignored", report.ignored));
}

void listSettings(const Report& report, Lines& lines) {
  for (const auto& [key, value, source] : report.settings) {
    const bool overridden = key == "report_file" || key == "CLASP_DISABLE";
    lines.push_back(std::format("setting: {} = {}, set by {}{}", key, value.empty() ? "\"\"" : value, source,
                                overridden ? "; the process was checked and counted all the same" : ""));
  }
  for (const auto& [skip, count] : report.skipped) {
    const auto& [command, by] = skip;
    lines.push_back(
        std::format("skipped: {} x {}, by {}", count, command, by == "callback" ? "the program's own callback" : by));
  }
}

void listWork(const Verdict& verdict, Lines& lines) {
  const Report& report = verdict.report;
  const uint64_t devices = report.sum(&Process::activeDevices);
  if (devices != 0) {
    lines.push_back(
        std::format("checked {} size queries and {} recorded builds; on the device, {} builds and {} records",
                    report.sum(&Process::queries), report.sum(&Process::buildsRecorded),
                    report.sum(&Process::buildsExecuted), report.sum(&Process::records)));
  }
  uint64_t executed = 0;
  for (const Process& process : report.processes | std::views::values) executed += process.devicesThatExecuted.size();
  const uint64_t hostOnly = report.sum(&Process::hostOnlyDevices);
  if (executed != 0 && executed + hostOnly < devices) {
    lines.push_back(
        std::format("no build was checked on {} of {} devices with the extension", devices - executed, devices));
  }
  if (hostOnly != 0) {
    lines.push_back(
        std::format("unchecked: GPU memory on {} of {} devices, which had no device checks", hostOnly, devices));
  }
  for (const auto& [reason, gap] : report.unchecked) {
    lines.push_back(std::format("unchecked: {} x {}{}{}{}", gap.count, reason, gap.routine ? " (routine)" : "",
                                gap.text.empty() ? "" : ": ", gap.text));
  }
  if (verdict.stragglers == Stragglers::kWithoutLayer) {
    lines.emplace_back("unchecked: processes that the command left running, and that have not loaded the layer");
  }
  if (!verdict.policy.layers.khronos &&
      report.sum(&Process::instancesWithKhronos) > report.sum(&Process::instancesHeard)) {
    lines.emplace_back("Khronos' layer prints its own findings, which are not counted without --khronos");
  }
}

}  // namespace

std::string conclusion(const Verdict& verdict) {
  Lines reasons;
  if (const uint64_t count = verdict.failingFindings()) reasons.push_back(counted(count, "finding"));
  if (!verdict.report.damage.empty()) reasons.push_back("findings may have been lost: " + verdict.report.damage);
  if (!verdict.commandFailure.empty()) reasons.push_back("the command failed: " + verdict.commandFailure);
  if (!verdict.notValidated.empty()) reasons.push_back(verdict.notValidated);
  if (verdict.failsAsUnchecked()) {
    reasons.push_back(verdict.uncheckedWork + (reasons.empty() ? ". To accept that, add --allow-unchecked" : ""));
  }
  if (!reasons.empty()) return "FAILED: " + join(reasons, "; ");

  uint64_t muted = 0;
  for (const auto& [rule, count] : verdict.report.muted) muted += verdict.fails(rule) ? count : 0;
  if (muted != 0) reasons.push_back("settings muted " + counted(muted, "finding"));
  if (!verdict.uncheckedWork.empty()) reasons.push_back(verdict.uncheckedWork);
  return reasons.empty() ? "passed" : "passed, though " + join(reasons, ", and ");
}

std::string summarize(const Verdict& verdict) {
  Lines lines;
  listFindings(verdict, lines);
  listSettings(verdict.report, lines);
  if (!verdict.notes.endedAfter.empty()) {
    lines.push_back(std::format("ended the program at frame {}, as --frames asks", verdict.notes.endedAfter));
  }
  if (const std::string& folder = verdict.policy.layers.dumpFolder; !folder.empty()) {
    lines.push_back(std::format("dumped {} to {}", counted(verdict.report.dumps, "build"), folder));
  }
  listWork(verdict, lines);
  lines.push_back(conclusion(verdict) + ".");
  return std::format("vkclasp: {}\n", join(lines, "\nvkclasp: "));
}

}  // namespace clasp::runner
