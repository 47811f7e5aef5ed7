#include "validation/report/report_file.h"

#include "validation/report/report_line.h"
#include "validation/report/run_link.h"

namespace clasp::validation {
namespace {

ReportLine countLine(const char* event, std::string_view id, Severity severity, uint64_t count) {
  const char* name = severity == Severity::kError ? "error" : severity == Severity::kWarning ? "warning" : "info";
  return ReportLine(event).add("id", id).add("severity", name).add("count", count);
}

ReportLine findingLine(const char* id, const Finding& finding) {
  ReportLine line = countLine("finding", id, finding.severity(), uint64_t{finding.more} + 1);
  return finding.cause != nullptr ? line.add("follows", finding.cause->id) : line;
}

std::vector<std::string> oldestFirst(const std::vector<Label>& labels) {
  std::vector<std::string> names;
  for (size_t i = labels.size(); i-- > 0;) names.push_back(labels[i].name);
  return names;
}

}  // namespace

void ReportFile::open(const std::string& setting) {
  runs_ = Run::enclosing();
  for (const Run& run : runs_) intactMarkers_.push_back(run.intactMarker());
  if (!setting.empty()) intactMarkers_.push_back(os::pathFromUtf8(setting + kIntactMarkerSuffix));
  for (const Run& run : runs_) add(run.report);
  if (!setting.empty()) add(setting);
  write(ReportLine("instance").add("khronos", os::isLibraryLoaded("VkLayer_khronos_validation")));
  for (const Run& run : runs_) joinRun(run);
}

void ReportFile::add(const std::string& path) {
  std::error_code absent;
  const auto isSame = [&](const Destination& other) {
    return other.path == path || equivalent(os::pathFromUtf8(other.path), os::pathFromUtf8(path), absent);
  };
  if (std::ranges::any_of(files_, isSame)) return;
  const std::error_code error = files_.emplace_back(path).file.open(os::pathFromUtf8(path));
  if (error) throw std::system_error(error, '"' + path + '"');
}

void ReportFile::write(const ReportLine& line) const {
  for (const auto& [path, file] : files_) {
    try {
      line.writeTo(file);
    } catch (const std::system_error& error) {
      throw std::system_error(error.code(), '"' + path + '"');
    }
  }
}

void ReportFile::markIncomplete() const noexcept {
  std::error_code absent;
  for (const std::filesystem::path& marker : intactMarkers_) std::filesystem::remove(marker, absent);
}

void ReportFile::writeSetting(std::string_view key, std::string_view value, std::string_view source) const {
  write(ReportLine("setting").add("key", key).add("value", value).add("source", source));
}

void ReportFile::writeDevice(std::string_view name, bool active, bool deviceChecks) const {
  write(ReportLine("device").add("name", name).add("active", active).add("device_checks", deviceChecks));
}

void ReportFile::writeFinding(const Message& message, const Finding& finding, const Site& site) const {
  ReportLine line = findingLine(message.id, finding);
  line.add("command", site.command).add("message", message.text);
  if (finding.record) line.add("record", finding.record->index);
  if (finding.record && finding.record->clusterId) line.add("cluster_id", *finding.record->clusterId);
  std::vector<std::string> objects;
  objects.reserve(message.objects.size());
  for (const NamedObject& object : message.objects) objects.push_back(describe(object));
  if (!site.queueLabels.empty()) line.addList("queue_labels", oldestFirst(site.queueLabels));
  write(line.addList("objects", objects).addList("labels", oldestFirst(site.labels)));
}

void ReportFile::writeRepeat(const char* id, const Finding& finding) const { write(findingLine(id, finding)); }

void ReportFile::writeMuted(std::string_view id, Severity severity, uint64_t count) const {
  write(countLine("muted", id, severity, count));
}

void ReportFile::writeSkip(const char* command, const char* by) const {
  write(ReportLine("skipped").add("command", command).add("by", by));
}

void ReportFile::writeTally(uint32_t device, const Tally& now, const Tally& before) const {
  write(ReportLine("checked")
            .add("device", device)
            .add("queries", now.queries - before.queries)
            .add("builds_recorded", now.buildsRecorded - before.buildsRecorded)
            .add("builds_executed", now.buildsExecuted - before.buildsExecuted)
            .add("records", now.records - before.records));
  for (uint32_t gap = 0; gap < kGapCount; ++gap) {
    const uint64_t count = now.gaps[gap] - before.gaps[gap];
    if (count == 0) continue;
    const GapInfo& info = gapInfo(gap);
    ReportLine line("unchecked");
    write(line.add("reason", info.key).add("count", count).add("routine", info.routine).add("text", info.text));
  }
}

}  // namespace clasp::validation
