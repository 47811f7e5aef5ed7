#include "report.h"

#include <nlohmann/json.hpp>

#include <format>

#include "base/text.h"
#include "false_alarms.h"
#include "validation/report/report_format.h"

namespace clasp::runner {
namespace {

bool isIgnored(const std::string& id, const std::vector<std::string>& ignoredIds) {
  return std::any_of(ignoredIds.begin(), ignoredIds.end(), [&](const std::string& ignored) {
    return lowerCase(id) == lowerCase(ignored) || (parseInteger(ignored) && id.ends_with("-" + ignored));
  });
}

void addFinding(Report& report, const nlohmann::json& line, const std::vector<std::string>& ignoredIds) {
  const std::string event = line.at("event");
  const std::string severity = line.at("severity");
  const Rule rule = {severity == "warning" ? Level::kWarning : Level::kError, event == "khronos_finding",
                     line.at("id")};
  const uint64_t count = line.at("count");
  const std::string message = line.value("message", "");
  if (rule.id == "CLASP-dump-written") report.dumps += count;
  if (severity == "info") return;
  if (event == "muted") {
    report.muted[rule] += count;
  } else if (isIgnored(rule.id, ignoredIds)) {
    report.ignored += count;
  } else if (rule.byKhronos && isKhronosFalseAlarm(rule.id, message)) {
    report.falseAlarms[rule] += count;
  } else {
    RuleFindings& found = report.findings[rule];
    found.count += count;
    if (line.contains("follows")) found.following[line.at("follows")] += count;
    if (found.firstMessage.empty()) found.firstMessage = message;
  }
}

void addGap(Report& report, const nlohmann::json& line) {
  // The layer of Clasp 0.1 doesn't say which reasons are routine.
  constexpr std::string_view kOnceRoutine[] = {"history", "outputs", "bounds", "top_level"};
  const std::string reason = line.at("reason");
  Gap& gap = report.unchecked[reason];
  gap.count += line.at("count").get<uint64_t>();
  gap.routine = gap.routine && line.value("routine", std::ranges::contains(kOnceRoutine, reason));
  gap.text = line.value("text", gap.text);
}

void addWork(Process& process, const nlohmann::json& line) {
  const uint64_t executed = line.at("builds_executed");
  process.queries += line.at("queries").get<uint64_t>();
  process.buildsRecorded += line.at("builds_recorded").get<uint64_t>();
  process.buildsExecuted += executed;
  process.records += line.at("records").get<uint64_t>();
  if (executed != 0 && line.contains("device")) process.devicesThatExecuted.insert(line.at("device").get<uint64_t>());
}

/// Events that this version doesn't know are passed over, so that later layers can add some.
void addLine(Report& report, const nlohmann::json& line, const std::vector<std::string>& ignoredIds) {
  if (line.at("version") != kReportVersion) {
    throw std::runtime_error(
        std::format("it has version {}, and this vkclasp reads {}", line.at("version").dump(), kReportVersion));
  }
  const std::string event = line.at("event");
  Process& process = report.processes[line.value("pid", uint64_t{0})];
  if (event == "instance") {
    ++process.instances;
    if (line.value("khronos", false)) ++process.instancesWithKhronos;
  } else if (event == "khronos_heard") {
    ++process.instancesHeard;
  } else if (event == "device") {
    ++(line.at("active") == true ? process.activeDevices : process.idleDevices);
    if (line.at("active") == true && line.at("device_checks") == false) ++process.hostOnlyDevices;
  } else if (event == "finding" || event == "khronos_finding" || event == "muted") {
    addFinding(report, line, ignoredIds);
  } else if (event == "checked") {
    addWork(process, line);
  } else if (event == "unchecked") {
    addGap(report, line);
  } else if (event == "setting") {
    report.settings.insert(Setting{line.at("key"), line.at("value"), line.at("source")});
  } else if (event == "skipped") {
    ++report.skipped[{line.at("command").get<std::string>(), line.at("by").get<std::string>()}];
  }
}

}  // namespace

uint64_t Report::sum(uint64_t Process::* counter) const {
  uint64_t total = 0;
  for (const Process& process : processes | std::views::values) total += process.*counter;
  return total;
}

Report readReport(std::istream& lines, const std::vector<std::string>& ignoredIds) {
  Report report;
  size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    try {
      addLine(report, nlohmann::json::parse(line), ignoredIds);
    } catch (const std::exception& error) {
      if (report.damage.empty()) {
        report.damage = std::format("line {} of the report cannot be read: {}", number, error.what());
      }
    }
  }
  return report;
}

}  // namespace clasp::runner
