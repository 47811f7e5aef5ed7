#include "validation/report/report_file.h"

#include <nlohmann/json.hpp>

#include "validation/report/report_format.h"

namespace clasp::validation {
namespace {

using Json = nlohmann::ordered_json;

/// Lines are built from flat members, never nested literals: nlohmann's containers allocate while they are
/// destroyed, which would end the program if memory ran out.
class Line {
 public:
  explicit Line(const char* event) { add("version", kReportVersion).add("event", event).add("pid", os::processId()); }

  template <typename Scalar>
  Line& add(std::string_view key, const Scalar& value) {
    return addRaw(key, encode(value));
  }

  Line& addList(std::string_view key, const std::vector<std::string>& items) {
    std::string list;
    for (const std::string& item : items) list += (list.empty() ? "" : ",") + encode(item);
    return addRaw(key, "[" + list + "]");
  }

  void writeTo(const os::AppendFile& file) const {
    if (const std::error_code error = file.append(text_ + "}\n")) throw std::system_error(error);
  }

 private:
  /// Names and labels are the program's own bytes, and need not be UTF-8.
  static std::string encode(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

  Line& addRaw(std::string_view key, const std::string& json) {
    text_ += (text_.empty() ? "{" : ",") + encode(key) + ":" + json;
    return *this;
  }

  std::string text_;
};

Line findingLine(const char* id, Severity severity, uint64_t count) {
  const char* name = severity == Severity::kError ? "error" : severity == Severity::kWarning ? "warning" : "info";
  return Line("finding").add("id", id).add("severity", name).add("count", count);
}

}  // namespace

void ReportFile::open(const std::string& path) {
  intactMarker_ = os::pathFromUtf8(path + kIntactMarkerSuffix);
  if (const std::error_code error = file_.open(os::pathFromUtf8(path))) throw std::system_error(error);
  Line("instance").add("khronos", os::isLibraryLoaded("VkLayer_khronos_validation")).writeTo(file_);
}

void ReportFile::markIncomplete() const noexcept {
  std::error_code absent;
  std::filesystem::remove(intactMarker_, absent);
}

void ReportFile::writeDevice(std::string_view name, bool active, bool deviceChecks) const {
  Line("device").add("name", name).add("active", active).add("device_checks", deviceChecks).writeTo(file_);
}

void ReportFile::writeFinding(const Message& message, const Finding& finding, const Site& site) const {
  Line line = findingLine(message.id, message.severity, uint64_t{finding.more} + 1);
  line.add("command", site.command).add("message", message.text);
  if (finding.record) line.add("record", finding.record->index);
  if (finding.record && finding.record->clusterId) line.add("cluster_id", *finding.record->clusterId);
  std::vector<std::string> objects;
  objects.reserve(message.objects.size());
  for (const NamedObject& object : message.objects) objects.push_back(describe(object));
  std::vector<std::string> labels;
  for (size_t i = site.labels.size(); i-- > 0;) labels.push_back(site.labels[i].name);
  line.addList("objects", objects).addList("labels", labels).writeTo(file_);
}

void ReportFile::writeRepeat(const char* id, Severity severity, uint64_t count) const {
  findingLine(id, severity, count).writeTo(file_);
}

void ReportFile::writeTally(const Tally& now, const Tally& before) const {
  Line("checked")
      .add("queries", now.queries - before.queries)
      .add("builds_recorded", now.buildsRecorded - before.buildsRecorded)
      .add("builds_executed", now.buildsExecuted - before.buildsExecuted)
      .add("records", now.records - before.records)
      .writeTo(file_);
  for (uint32_t gap = 0; gap < kGapCount; ++gap) {
    const uint64_t count = now.gaps[gap] - before.gaps[gap];
    if (count != 0) Line("unchecked").add("reason", gapInfo(gap).key).add("count", count).writeTo(file_);
  }
}

}  // namespace clasp::validation
