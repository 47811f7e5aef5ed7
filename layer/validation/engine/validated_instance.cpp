#include "validation/engine/validated_instance.h"

#include "validation/engine/debug_utils.h"

namespace clasp::validation {

ValidatedInstance::ValidatedInstance(const VkInstanceCreateInfo& info) {
  SettingReader reader(kLayerName, kEnvironmentPrefix, info);
  settings_.read(reader);
  reporter_ = std::make_unique<Reporter>(settings_, reader, info);
  choseBudget_ = reader.wasGiven("device_memory_budget");
  hooks = {callbackHooks(), namingHooks()};
}

}  // namespace clasp::validation
