#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "validation/report/message.h"

namespace clasp::validation {

/// The member that packSubject() has packed, in the record whose path is `record`.
std::string describeSubject(uint64_t packed, const std::string& record);

/// Words for the values of one finding. A catalogue text asks for them by style, as in {1:address}.
class Phrases {
 public:
  /// Each object that a phrase names is added to `objects`.
  Phrases(const Finding& finding, const Site& site, std::vector<NamedObject>& objects)
      : finding_(finding), site_(site), objects_(objects) {}

  std::string phrase(uint64_t value, std::string_view style);
  std::string record() const;
  std::string address(uint64_t value, uint32_t usage = 0);

 private:
  std::string subject() const;
  std::string problem();
  std::string occupant();
  std::string killer(uint32_t packed) const;
  std::string release(uint64_t address, std::string_view object);
  std::string pointer() const;
  std::string mention(NamedObject object);

  const Finding& finding_;
  const Site& site_;
  std::vector<NamedObject>& objects_;
};

}  // namespace clasp::validation
