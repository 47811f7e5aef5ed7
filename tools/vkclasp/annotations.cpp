#include "annotations.h"

#include <format>

#include "summary.h"

namespace clasp::runner {
namespace {

std::string percentEncoded(std::string_view text, std::string_view special) {
  std::string encoded;
  for (const char character : text) {
    encoded += special.contains(character) ? std::format("%{:02X}", character) : std::string(1, character);
  }
  return encoded;
}

std::string annotation(bool fails, std::string_view title, std::string_view message) {
  return std::format("::{} title={}::{}\n", fails ? "error" : "warning", percentEncoded(title, "%\r\n:,"),
                     percentEncoded(message, "%\r\n"));
}

}  // namespace

std::string annotate(const Verdict& verdict) {
  std::string lines;
  for (const auto& [rule, found] : verdict.report.findings) {
    const std::string title = found.count == 1 ? rule.id : std::format("{} ({} times)", rule.id, found.count);
    lines += annotation(verdict.fails(rule), title, found.firstMessage.empty() ? rule.id : found.firstMessage);
  }
  if (verdict.exitCode() > kFindings) lines += annotation(true, "vkclasp", conclusion(verdict));
  // A command counts only at the start of a line, and the program may have left one unfinished.
  return lines.empty() ? "" : "\n" + lines;
}

}  // namespace clasp::runner
