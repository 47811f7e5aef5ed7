#include "validation/features/cluster/query_rules.h"

#include "validation/engine/pointer_rules.h"

namespace clasp::validation {

void checkSizeQuery(const InputInfo* input, const VkAccelerationStructureBuildSizesInfoKHR* sizes,
                    const DeviceFacts& facts, Findings& findings) {
  if (!facts.featureEnabled) findings.add(kFaultQueryFeature);
  if (checkPointer(kFaultQueryInfo, input, findings) && checkInput(*input, facts, findings)) {
    checkInputChoices(*input, facts, findings);
  }
  checkSizesPointer(kFaultQuerySizes, kFaultQuerySizesType, sizes, findings);
}

}  // namespace clasp::validation
