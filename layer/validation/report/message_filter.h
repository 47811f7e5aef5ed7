#pragma once

#include <set>

#include "vk/settings/setting_reader.h"

namespace clasp::validation {

/// The IDs that `message_id_filter` mutes.
class MessageFilter {
 public:
  MessageFilter(const std::vector<std::string>& entries, SettingReader& reader);
  bool mutes(std::string_view id) const;

 private:
  std::set<uint32_t> numbers_;
  /// Whole IDs in lower case, and the five digits of VUIDs with the hyphen before them.
  std::set<std::string, std::less<>> names_;
};

}  // namespace clasp::validation
