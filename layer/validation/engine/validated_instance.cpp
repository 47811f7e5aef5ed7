#include "validation/engine/validated_instance.h"

#include "validation/engine/debug_utils.h"
#include "validation/engine/tool_properties.h"

namespace clasp::validation {

ValidatedInstance::ValidatedInstance(const VkInstanceCreateInfo& info) {
  SettingReader reader(kLayerName, kEnvironmentPrefix, info);
  settings_.read(reader);
  reporter_ = std::make_unique<Reporter>(settings_, reader, info);
  choseBudget_ = reader.wasGiven("device_memory_budget");
  hooks = {callbackHooks(), namingHooks(), toolHooks()};
}

}  // namespace clasp::validation
