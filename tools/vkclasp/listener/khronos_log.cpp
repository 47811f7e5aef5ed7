#include "khronos_log.h"

#include <cstdio>
#include <format>

#include "base/text.h"

namespace clasp::listener {
namespace {

/// The utility library has such a table, but it compiles only with the Vulkan headers of its own version.
std::string handleName(VkObjectType type) {
  const auto core = split(
      "NonDispatchableHandle Instance PhysicalDevice Device Queue Semaphore CommandBuffer Fence DeviceMemory Buffer "
      "Image Event QueryPool BufferView ImageView ShaderModule PipelineCache PipelineLayout RenderPass Pipeline "
      "DescriptorSetLayout Sampler DescriptorPool DescriptorSet Framebuffer CommandPool",
      " ");
  if (type <= VK_OBJECT_TYPE_COMMAND_POOL) return "Vk" + core[type];
  switch (type) {
    case VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR: return "VkAccelerationStructureKHR";
    case VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE: return "VkDescriptorUpdateTemplate";
    case VK_OBJECT_TYPE_SHADER_EXT: return "VkShaderEXT";
    case VK_OBJECT_TYPE_SURFACE_KHR: return "VkSurfaceKHR";
    case VK_OBJECT_TYPE_SWAPCHAIN_KHR: return "VkSwapchainKHR";
    default: return std::format("VkObjectType({})", static_cast<int>(type));
  }
}

std::string formatted(const char* heading, const VkDebugUtilsMessengerCallbackDataEXT& data) {
  // With message_format_json, the message is all there is.
  if (data.pMessage[0] == '{') return std::format("{}\n", data.pMessage);
  std::string text = std::format("{}: [ {} ] | MessageID = {:#x}\n{}\n", heading, data.pMessageIdName,
                                 static_cast<uint32_t>(data.messageIdNumber), data.pMessage);
  if (data.objectCount != 0) text += std::format("Objects: {}\n", data.objectCount);
  for (uint32_t i = 0; i < data.objectCount; ++i) {
    const VkDebugUtilsObjectNameInfoEXT& object = data.pObjects[i];
    text += std::format("    [{}] {} {:#x}", i, handleName(object.objectType), object.objectHandle);
    text += object.pObjectName != nullptr ? std::format("[{}]\n", object.pObjectName) : "\n";
  }
  return text + "\n";
}

}  // namespace

KhronosLog::KhronosLog(SettingReader& reader) {
  std::vector<std::string> actions;
  reader.readList("debug_action", actions);
  const bool byDefault = actions.empty() || (std::ranges::contains(actions, "VK_DBG_LAYER_ACTION_DEFAULT") &&
                                             std::ranges::contains(actions, "VK_DBG_LAYER_ACTION_LOG_MSG"));
  // Otherwise it does as it was told, whatever messengers there are.
  if (!byDefault) return;

  reader.readList("report_flags", flags_);
  if (flags_.empty()) flags_ = {"error", "warn"};
  bool printfToStdout = true;
  reader.readBool("printf_to_stdout", printfToStdout);
  if (!printfToStdout) flags_.emplace_back("info");
  std::string name = "stdout";
  reader.readPath("log_filename", name);
  // Khronos' layer warns of a file that cannot be opened, and falls back on standard output too.
  if (name != "stdout") std::ignore = file_.open(os::pathFromUtf8(name));
}

bool KhronosLog::prints(std::string_view flag) const { return std::ranges::contains(flags_, flag); }

VkDebugUtilsMessageSeverityFlagsEXT KhronosLog::severities() const {
  return VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
         (prints("info") ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT : 0) |
         (prints("verbose") ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_VERBOSE_BIT_EXT : 0);
}

void KhronosLog::print(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
                       const VkDebugUtilsMessengerCallbackDataEXT& data) const {
  const auto [flag, heading] = [&]() -> std::pair<const char*, const char*> {
    if (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT) return {"error", "Validation Error"};
    if (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT) return {"info", "Validation Information"};
    if (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_VERBOSE_BIT_EXT) return {"verbose", "Verbose Information"};
    if ((type & VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT) == 0) return {"warn", "Validation Warning"};
    return {"perf", "Validation Performance Warning"};
  }();
  if (!prints(flag)) return;
  const std::string text = formatted(heading, data);
  os::writeToDebugger(text);
  if (file_.isOpen() && !file_.append(text)) return;
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace clasp::listener
