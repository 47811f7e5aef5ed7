#pragma once

#include "base/os/os.h"
#include "vk/settings/setting_reader.h"

namespace clasp::listener {

/// Khronos' layer stops its default printing while any messenger exists, the listener's included. This prints in its
/// place, in its form and by its settings.
class KhronosLog {
 public:
  explicit KhronosLog(SettingReader& reader);

  /// The severities that print() may want.
  VkDebugUtilsMessageSeverityFlagsEXT severities() const;
  void print(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
             const VkDebugUtilsMessengerCallbackDataEXT& data) const;

 private:
  bool prints(std::string_view flag) const;

  std::vector<std::string> flags_;
  os::AppendFile file_;
};

}  // namespace clasp::listener
