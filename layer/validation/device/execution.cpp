#include "validation/device/execution.h"

#include <format>

#include "validation/state/validated_device.h"

namespace clasp::validation {

Site Execution::site() const {
  const CheckedCommand& checked = command();
  ValidatedDevice& device = owner->validatedDevice();
  Site site = device.siteOf(checked.name, *owner, checked.labels);
  if (primary != owner) {
    site.objects.push_back(device.name(VK_OBJECT_TYPE_COMMAND_BUFFER, handleBits(primary->handle)));
    primary->labels.appendTo(site.labels, primaryLabels);
  }
  site.buildsTemplates = checked.operation.op == kOpTemplate;
  if (checked.operation.op == kOpTopLevel) {
    site.recordPath = std::format("pInfos[{}].pGeometries[0].geometry.instances.data", checked.infoIndex);
  }
  return site;
}

std::string_view Execution::innermostLabel() const {
  const Labels::Mark own = command().labels;
  return own != 0 ? owner->labels.innermost(own) : primary->labels.innermost(primaryLabels);
}

}  // namespace clasp::validation
