#include "validation/dump/selection.h"

#include <algorithm>

#include "base/text.h"

namespace clasp::validation {

DumpSelection::DumpSelection(std::span<const std::string> entries) : findings_(entries.empty()) {
  for (const std::string& entry : entries) {
    const std::string word = lowerCase(entry);
    const std::string_view digits = std::string_view(word).substr(word.starts_with('#') ? 1 : 0);
    const size_t dash = digits.find('-');
    const std::optional<int64_t> first = parseInteger(digits.substr(0, dash));
    const std::optional<int64_t> last = dash != std::string_view::npos ? parseInteger(digits.substr(dash + 1)) : first;
    if (word == "findings") {
      findings_ = true;
    } else if (word == "all") {
      ranges_.emplace_back(0, INT64_MAX);
    } else if (first && last) {
      ranges_.emplace_back(*first, *last);
    } else {
      labels_.push_back(word);
    }
  }
}

bool DumpSelection::names(uint32_t number, std::span<const Label> labels) const {
  return std::ranges::any_of(ranges_, [&](auto range) { return range.first <= number && number <= range.second; }) ||
         std::ranges::any_of(labels,
                             [&](const Label& label) { return std::ranges::contains(labels_, lowerCase(label.name)); });
}

}  // namespace clasp::validation
