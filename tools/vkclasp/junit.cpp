#include "junit.h"

#include <nlohmann/json.hpp>

#include <format>

#include "summary.h"

namespace clasp::runner {
namespace {

/// Text for an attribute or an element. XML has no way to write invalid UTF-8 or most control characters.
std::string escape(const std::string& bytes) {
  using Json = nlohmann::json;
  const std::string text = Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
  constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
  std::string escaped;
  for (std::string_view rest = text; !rest.empty();) {
    const auto byte = static_cast<unsigned char>(rest.front());
    const bool noncharacter = rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF");
    if (std::string_view("<>&\"\t\n\r").find(rest.front()) != std::string_view::npos) {
      escaped += std::format("&#{};", byte);
    } else {
      escaped += byte < ' ' || noncharacter ? kReplacement : rest.substr(0, 1);
    }
    rest.remove_prefix(noncharacter ? 3 : 1);
  }
  return escaped;
}

struct Suite {
  void add(const std::string& name, bool failed, const std::string& summary, const std::string& details,
           const char* layer = "clasp") {
    ++tests;
    failures += failed ? 1 : 0;
    cases += std::format(R"(    <testcase classname="{}" name="{}">)", layer, escape(name));
    if (failed) cases += std::format(R"(<failure message="{}">{}</failure>)", escape(summary), escape(details));
    if (!failed && !details.empty()) {
      cases +=
          std::format("<system-out>{}</system-out>", escape(summary == details ? details : summary + ": " + details));
    }
    cases += "</testcase>\n";
  }

  std::string cases;
  int tests = 0;
  int failures = 0;
};

}  // namespace

void writeJunit(std::ostream& file, const Verdict& verdict, const std::string& command) {
  Suite suite;
  const auto addCondition = [&](const char* name, const std::string& failure) {
    suite.add(name, !failure.empty(), failure, failure);
  };
  addCondition("the command succeeded", verdict.commandFailure);
  addCondition("the layer was active", verdict.notValidated);
  suite.add("the work was checked", verdict.failsAsUnchecked(), verdict.uncheckedWork, verdict.uncheckedWork);
  addCondition("the report is whole", verdict.report.damage);
  for (const auto& [rule, found] : verdict.report.findings) {
    const char* severity = rule.level == Level::kError ? "error" : "warning";
    suite.add(rule.id, verdict.fails(rule), std::format("{} x {}", found.count, severity), found.firstMessage,
              rule.byKhronos ? "khronos" : "clasp");
  }
  file << std::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{1}" failures="{2}">
  <testsuite name="{0}" tests="{1}" failures="{2}" errors="0" skipped="0">
{3}    <system-out>{4}</system-out>
  </testsuite>
</testsuites>
)",
                      escape(command), suite.tests, suite.failures, suite.cases, escape(summarize(verdict)));
}

}  // namespace clasp::runner
