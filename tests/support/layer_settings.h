#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/environment.h"
#include "support/scripted_driver/script.h"

namespace clasp::test {

using SettingValues = std::map<std::string, std::string>;

/// Settings for VK_EXT_layer_settings.
class LayerSettings {
 public:
  LayerSettings(SettingValues validation, SettingValues simulator, Script* script = nullptr)
      : validation_(std::move(validation)), simulator_(std::move(simulator)), script_(script) {
    texts_.reserve(validation_.size() + simulator_.size());
    add(kValidation, validation_);
    add(kSimulator, simulator_);
    if (script == nullptr) return;
    settings_.push_back({kScriptedDriver, "script", VK_LAYER_SETTING_TYPE_UINT64_EXT, 1, static_cast<void*>(&script_)});
    settings_.push_back({kKhronos, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &kTrue});
  }
  LayerSettings(const LayerSettings&) = delete;
  LayerSettings& operator=(const LayerSettings&) = delete;

  const void* chain(const void* next = nullptr) {
    info_ = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, next, static_cast<uint32_t>(settings_.size()),
             settings_.data()};
    return &info_;
  }

 private:
  static constexpr VkBool32 kTrue = VK_TRUE;

  void add(const char* layer, const SettingValues& values) {
    for (const auto& [key, value] : values) {
      settings_.push_back({layer, key.c_str(), VK_LAYER_SETTING_TYPE_STRING_EXT, 1,
                           static_cast<void*>(&texts_.emplace_back(value.c_str()))});
    }
  }

  SettingValues validation_;
  SettingValues simulator_;
  Script* script_;
  std::vector<const char*> texts_;
  std::vector<VkLayerSettingEXT> settings_;
  VkLayerSettingsCreateInfoEXT info_{};
};

}  // namespace clasp::test
