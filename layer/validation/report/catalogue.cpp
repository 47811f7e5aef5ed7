#include "validation/report/catalogue.h"

#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

#include <algorithm>

namespace clasp::validation {
namespace {
#include "fault_table.inc"
}  // namespace

const FaultInfo& faultInfo(uint32_t fault) { return kFaults[fault]; }

const GapInfo& gapInfo(uint32_t gap) { return kGaps[gap]; }

const char* subjectPath(uint32_t subject) {
  return kSubjectPaths[std::min<size_t>(subject - kOperandCount, std::size(kSubjectPaths) - 1)];
}

uint32_t messageNumber(std::string_view id) {
  constexpr XXH32_hash_t kKhronosSeed = 8;
  return XXH32(id.data(), id.size(), kKhronosSeed);
}

}  // namespace clasp::validation
