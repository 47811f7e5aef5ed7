#include "validation/report/message_filter.h"

#include "base/text.h"
#include "validation/report/catalogue.h"

namespace clasp::validation {
namespace {

constexpr size_t kSuffixDigits = 5;

}  // namespace

MessageFilter::MessageFilter(const std::vector<std::string>& entries, SettingReader& reader) {
  for (const std::string& entry : entries) {
    if (const auto number = parseInteger(entry); number && *number >= INT32_MIN && *number <= UINT32_MAX) {
      numbers_.insert(static_cast<uint32_t>(*number));
      if (entry.size() == kSuffixDigits) names_.insert("-" + entry);
    } else if (std::isalpha(static_cast<unsigned char>(entry.front())) != 0 && entry.contains('-')) {
      // The list may be shared with Khronos' layer, so an ID that Clasp doesn't have is no mistake.
      names_.insert(lowerCase(entry));
    } else {
      reader.reject("message_id_filter", entry, "a message ID or number");
    }
  }
}

bool MessageFilter::mutes(std::string_view id) const {
  return numbers_.contains(messageNumber(id)) || names_.contains(lowerCase(id)) ||
         names_.contains(id.substr(id.size() - kSuffixDigits - 1));
}

}  // namespace clasp::validation
