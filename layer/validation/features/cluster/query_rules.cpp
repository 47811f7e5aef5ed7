#include "validation/features/cluster/query_rules.h"

#include "validation/features/cluster/pointer_rules.h"

namespace clasp::validation {

void checkSizeQuery(const InputInfo* input, const VkAccelerationStructureBuildSizesInfoKHR* sizes,
                    const DeviceFacts& facts, Findings& findings) {
  if (!facts.featureEnabled) findings.add(kFaultQueryFeature);
  if (checkPointer(kFaultQueryInfo, input, findings) && checkInput(*input, facts, findings)) {
    checkInputChoices(*input, facts, findings);
  }

  constexpr uint32_t kSizesType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR;
  if (!os::canWrite(sizes)) {
    rejectPointer(kFaultQuerySizes, sizes, alignof(VkAccelerationStructureBuildSizesInfoKHR), kUnwritable, 0, findings);
  } else if (bitsOf(sizes->sType) != kSizesType) {
    findings.add(kFaultQuerySizesType, bitsOf(sizes->sType), kSizesType);
  }
}

}  // namespace clasp::validation
