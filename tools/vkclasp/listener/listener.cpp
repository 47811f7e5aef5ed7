#include "listener.h"

#include "vk/vulkan_util.h"

namespace clasp::listener {

Listener::Listener(const VkInstanceCreateInfo& info)
    : Listener(SettingReader("VK_LAYER_KHRONOS_validation", "LAYER", info)) {}

Listener::Listener(SettingReader&& reader) : log_(reader) {
  for (const Run& run : Run::enclosing()) {
    intactMarkers_.push_back(run.intactMarker());
    const std::error_code error = reports_.emplace_back().open(os::pathFromUtf8(run.report));
    if (!error) continue;
    markIncomplete();
    throw std::system_error(error);
  }
  const auto record = [&](const std::string& key) {
    if (const SettingReader::Given* given = reader.given(key)) {
      ReportLine line("setting");
      write(line.add("key", "khronos_validation." + key).add("value", given->value).add("source", given->source));
    }
  };
  for (const char* key : {"message_id_filter", "disables"}) {
    std::vector<std::string> items;
    reader.readList(key, items);
    record(key);
  }
  for (const char* key : {"validate_core", "stateless_param", "object_lifetime", "thread_safety", "check_shaders"}) {
    bool enabled = true;
    reader.readBool(key, enabled);
    if (!enabled) record(key);
  }
}

VkDebugUtilsMessengerCreateInfoEXT Listener::messengerInfo(const void* next) {
  return {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .pNext = next,
      .messageSeverity = log_.severities(),
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = hear,
      .pUserData = this,
  };
}

void Listener::confirm() const noexcept {
  if (!attempt([&] { write(ReportLine("khronos_heard")); })) markIncomplete();
}

VKAPI_ATTR VkBool32 VKAPI_CALL Listener::hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                              VkDebugUtilsMessageTypeFlagsEXT type,
                                              const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) noexcept {
  const auto& listener = *static_cast<const Listener*>(self);
  // The loader calls every messenger too, and prints its own messages.
  if (data->pMessageIdName == nullptr || std::string_view(data->pMessageIdName) == "Loader Message") return VK_FALSE;
  const bool kept = attempt([&] {
    const bool error = severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    const bool warning = severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
    if ((error || warning) && (type & VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT) != 0) {
      ReportLine line("khronos_finding");
      line.add("id", data->pMessageIdName).add("severity", error ? "error" : "warning").add("count", 1);
      listener.write(line.add("message", data->pMessage));
    }
    if (listener.programCallbacks == 0) listener.log_.print(severity, type, *data);
  });
  if (!kept) listener.markIncomplete();
  return VK_FALSE;
}

void Listener::write(const ReportLine& line) const {
  for (const os::AppendFile& report : reports_) line.writeTo(report);
}

void Listener::markIncomplete() const noexcept {
  std::error_code absent;
  for (const std::filesystem::path& marker : intactMarkers_) std::filesystem::remove(marker, absent);
}

}  // namespace clasp::listener
