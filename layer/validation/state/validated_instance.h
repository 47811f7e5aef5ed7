#pragma once

#include <optional>

#include "validation/report/reporter.h"
#include "vk/loader.h"

namespace clasp::validation {

class ValidatedInstance final : public Instance {
 public:
  explicit ValidatedInstance(const VkInstanceCreateInfo& info);
  static ValidatedInstance& of(VkInstance handle) { return static_cast<ValidatedInstance&>(Instance::of(handle)); }

  std::unique_ptr<Device> makeDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo& info) override;

  const Settings& settings() const { return settings_; }
  Reporter& reporter() { return *reporter_; }

 private:
  Settings settings_;
  std::unique_ptr<Reporter> reporter_;
};

}  // namespace clasp::validation
