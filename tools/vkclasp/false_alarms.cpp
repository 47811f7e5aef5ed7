#include "false_alarms.h"

#include <algorithm>

namespace clasp::runner {
namespace {

/// Clasp checks each of these rules itself, so a program that does break one still fails.
constexpr std::string_view kMisjudged[] = {
    // Retired, and at odds with the rules that replaced it.
    "-12307",
    // Whole buffers or declared maxima are compared, and not the ranges in use.
    "-12302", "-12303",
    // Demanded where no scratch is needed.
    "CommandsInfoNV-scratchData-parameter",
    // With addressResolutionFlags, the pointer's slot is judged in place of its target.
    "-12300", "-12301", "-12304", "-12305", "-12306", "-12308", "-12310", "-12317", "-12318", "-12319", "-12320",
    "-12381", "VkDeviceAddress-size-11364"};

}  // namespace

bool isKhronosFalseAlarm(std::string_view id, std::string_view message) {
  return message.contains("vkCmdBuildClusterAccelerationStructureIndirectNV") &&
         std::ranges::any_of(kMisjudged, [&](std::string_view ending) { return id.ends_with(ending); });
}

}  // namespace clasp::runner
