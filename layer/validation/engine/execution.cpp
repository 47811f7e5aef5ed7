#include "validation/engine/execution.h"

#include "validation/engine/validated_device.h"

namespace clasp::validation {

Site Execution::site() const {
  const CheckedCommand& checked = command();
  ValidatedDevice& device = ValidatedDevice::of(owner->buffer);
  Site site = device.siteOf(checked.name, owner->buffer, checked.labels);
  if (primary != owner) {
    site.objects.push_back(device.name(VK_OBJECT_TYPE_COMMAND_BUFFER, handleBits(primary->buffer.handle)));
    primary->buffer.labels.appendTo(site.labels, primaryLabels);
  }
  if (queueLabels) site.queueLabels = *queueLabels;
  if (checked.isBuild()) site.build = checked.title();
  if (checked.kind->amendSite != nullptr) checked.kind->amendSite(site, checked);
  return site;
}

std::string_view Execution::innermostLabel() const {
  const Labels::Mark own = command().labels;
  return own != 0 ? owner->buffer.labels.innermost(own) : primary->buffer.labels.innermost(primaryLabels);
}

}  // namespace clasp::validation
