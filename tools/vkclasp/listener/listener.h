#pragma once

#include <atomic>
#include <list>

#include "khronos_log.h"
#include "validation/report/report_line.h"

namespace clasp::listener {

/// Writes what Khronos' layer says of one instance to vkclasp's report. Throws if a report cannot be opened.
class Listener {
 public:
  explicit Listener(const VkInstanceCreateInfo& info);

  VkDebugUtilsMessengerCreateInfoEXT messengerInfo(const void* next = nullptr);
  /// Tells vkclasp that silence from now on means that nothing was found.
  void confirm() const noexcept;

  /// The program's own callbacks that are in force. With none, the user expects messages to be printed.
  std::atomic<int> programCallbacks = 0;

 private:
  explicit Listener(SettingReader&& reader);
  static VKAPI_ATTR VkBool32 VKAPI_CALL hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                             VkDebugUtilsMessageTypeFlagsEXT type,
                                             const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) noexcept;
  void write(const ReportLine& line) const;
  void markIncomplete() const noexcept;

  const KhronosLog log_;
  std::list<os::AppendFile> reports_;
  std::vector<std::filesystem::path> intactMarkers_;
};

}  // namespace clasp::listener
