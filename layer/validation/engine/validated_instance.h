#pragma once

#include <optional>

#include "validation/report/reporter.h"
#include "vk/loader.h"

namespace clasp::validation {

class ValidatedInstance : public Instance {
 public:
  explicit ValidatedInstance(const VkInstanceCreateInfo& info);
  static ValidatedInstance& of(VkInstance handle) { return static_cast<ValidatedInstance&>(Instance::of(handle)); }

  const Settings& settings() const { return settings_; }
  bool choseBudget() const { return choseBudget_; }
  Reporter& reporter() { return *reporter_; }

 private:
  Settings settings_;
  bool choseBudget_ = false;
  std::unique_ptr<Reporter> reporter_;
};

}  // namespace clasp::validation
