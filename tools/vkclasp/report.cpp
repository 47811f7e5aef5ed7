#include "report.h"

#include <nlohmann/json.hpp>

#include <format>

#include "base/text.h"
#include "validation/report/report_format.h"

namespace clasp::runner {
namespace {

bool isIgnored(const std::string& id, const std::vector<std::string>& ignoredIds) {
  return std::any_of(ignoredIds.begin(), ignoredIds.end(), [&](const std::string& ignored) {
    return lowerCase(id) == lowerCase(ignored) || (parseInteger(ignored) && id.ends_with("-" + ignored));
  });
}

void addFinding(Report& report, const nlohmann::json& line, const std::vector<std::string>& ignoredIds) {
  const std::string id = line.at("id");
  const std::string severity = line.at("severity");
  const uint64_t count = line.at("count");
  if (severity == "info") return;
  if (isIgnored(id, ignoredIds)) {
    report.ignored += count;
    return;
  }
  RuleFindings& rule = report.findings[{severity == "warning" ? Level::kWarning : Level::kError, id}];
  rule.count += count;
  if (rule.firstMessage.empty()) rule.firstMessage = line.value("message", "");
}

/// Events that this version doesn't know are passed over, so that later layers can add some.
void addLine(Report& report, const nlohmann::json& line, const std::vector<std::string>& ignoredIds) {
  if (line.at("version") != kReportVersion) {
    throw std::runtime_error(
        std::format("it has version {}, and this vkclasp reads {}", line.at("version").dump(), kReportVersion));
  }
  const std::string event = line.at("event");
  if (event == "instance") {
    ++report.instances;
    report.hadKhronos = report.hadKhronos || line.value("khronos", false);
  } else if (event == "device") {
    ++(line.at("active") == true ? report.activeDevices : report.idleDevices);
    if (line.at("active") == true && line.at("device_checks") == false) ++report.hostOnlyDevices;
  } else if (event == "finding") {
    addFinding(report, line, ignoredIds);
  } else if (event == "checked") {
    report.queries += line.at("queries").get<uint64_t>();
    report.buildsRecorded += line.at("builds_recorded").get<uint64_t>();
    report.buildsExecuted += line.at("builds_executed").get<uint64_t>();
    report.records += line.at("records").get<uint64_t>();
  } else if (event == "unchecked") {
    report.unchecked[line.at("reason")] += line.at("count").get<uint64_t>();
  }
}

}  // namespace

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
