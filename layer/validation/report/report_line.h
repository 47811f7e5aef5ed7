#pragma once

#include <nlohmann/json.hpp>

#include "validation/report/report_format.h"

namespace clasp {

/// A line of the report. It is built from flat members, never nested literals: nlohmann's containers allocate while
/// they are destroyed, which would end the program if memory ran out.
class ReportLine {
 public:
  explicit ReportLine(const char* event, uint32_t process = os::processId()) {
    add("version", kReportVersion).add("event", event).add("pid", process);
  }

  template <typename Scalar>
  ReportLine& add(std::string_view key, const Scalar& value) {
    return addRaw(key, encode(value));
  }

  ReportLine& addList(std::string_view key, const std::vector<std::string>& items) {
    std::string list;
    for (const std::string& item : items) list += (list.empty() ? "" : ",") + encode(item);
    return addRaw(key, "[" + list + "]");
  }

  /// Throws std::system_error.
  void writeTo(const os::AppendFile& file) const {
    if (const std::error_code error = file.append(text_ + "}\n")) throw std::system_error(error);
  }

 private:
  using Json = nlohmann::json;

  /// Names and labels are the program's own bytes, and need not be UTF-8.
  static std::string encode(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

  ReportLine& addRaw(std::string_view key, const std::string& json) {
    text_ += (text_.empty() ? "{" : ",") + encode(key) + ":" + json;
    return *this;
  }

  std::string text_;
};

}  // namespace clasp
