#include "validation/report/callbacks.h"

#include <algorithm>
#include <cstdio>

#include "validation/report/report_format.h"
#include "validation_settings.h"
#include "vk/chain.h"

namespace clasp::validation {
namespace {

template <typename Info>
void addChained(Callbacks& callbacks, const void* chain, VkStructureType type) {
  for (const Info* info = findInChain<Info>(chain, type); info != nullptr;
       info = findInChain<Info>(info->pNext, type)) {
    callbacks.add(0, *info);
  }
}

std::vector<VkDebugUtilsLabelEXT> toVulkan(const std::vector<Label>& labels) {
  std::vector<VkDebugUtilsLabelEXT> converted;
  converted.reserve(labels.size());
  for (const auto& [name, color] : labels) {
    converted.push_back(
        {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, name.c_str(), {color[0], color[1], color[2], color[3]}});
  }
  return converted;
}

template <typename Flag>
Flag bySeverity(Severity severity, Flag error, Flag warning, Flag info) {
  return severity == Severity::kError ? error : severity == Severity::kWarning ? warning : info;
}

void sayThrown(const Message& message, const char* what) {
  std::fprintf(stderr,
               "%s: the program's debug callback threw an exception (%s), which cannot pass through a Vulkan call and "
               "was discarded. The callback had been given [ %s ] %s\n",
               kLayerName, what, message.id, message.text.c_str());
}

template <typename Callback, typename... Args>
bool call(const Message& message, Callback callback, Args... args) {
  try {
    return callback(args...) != VK_FALSE;
  } catch (const std::exception& error) {
    sayThrown(message, error.what());
  } catch (...) {
    sayThrown(message, "not a std::exception");
  }
  return false;
}

}  // namespace

Callbacks Callbacks::chainedTo(const VkInstanceCreateInfo& info) {
  Callbacks chained;
  addChained<VkDebugUtilsMessengerCreateInfoEXT>(chained, info.pNext,
                                                 VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  addChained<VkDebugReportCallbackCreateInfoEXT>(chained, info.pNext,
                                                 VK_STRUCTURE_TYPE_DEBUG_REPORT_CALLBACK_CREATE_INFO_EXT);
  return chained;
}

void Callbacks::add(uint64_t handle, const VkDebugUtilsMessengerCreateInfoEXT& info) {
  if (os::isInLibrary(reinterpret_cast<const void*>(info.pfnUserCallback), kListenerLibrary)) return;
  messengers_.push_back({handle, info});
}

void Callbacks::removeMessenger(uint64_t handle) {
  std::erase_if(messengers_, [&](const auto& entry) { return entry.handle == handle; });
}

void Callbacks::removeLegacyCallback(uint64_t handle) {
  std::erase_if(legacy_, [&](const auto& entry) { return entry.handle == handle; });
}

bool Callbacks::deliver(const Message& message, const std::vector<Label>& labels) const {
  const bool skip = deliverToMessengers(message, labels);
  return deliverToLegacyCallbacks(message) || skip;
}

bool Callbacks::deliverToMessengers(const Message& message, const std::vector<Label>& labels) const {
  const auto severity =
      bySeverity(message.severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                 VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT, VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT);
  // Many programs listen to validation messages only, and must still hear of a lost device or an ignored setting.
  const VkDebugUtilsMessageTypeFlagsEXT type = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                                               (message.general ? VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT : 0);
  std::vector<VkDebugUtilsObjectNameInfoEXT> objects;
  objects.reserve(message.objects.size());
  for (const NamedObject& object : message.objects) {
    objects.push_back({VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, object.type, object.handle,
                       object.name.empty() ? nullptr : object.name.c_str()});
  }
  const auto converted = toVulkan(labels);
  const auto queueLabels = toVulkan(message.queueLabels);
  const VkDebugUtilsMessengerCallbackDataEXT data = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
      .pMessageIdName = message.id,
      .messageIdNumber = static_cast<int32_t>(message.number),
      .pMessage = message.text.c_str(),
      .queueLabelCount = static_cast<uint32_t>(queueLabels.size()),
      .pQueueLabels = queueLabels.data(),
      .cmdBufLabelCount = static_cast<uint32_t>(converted.size()),
      .pCmdBufLabels = converted.data(),
      .objectCount = static_cast<uint32_t>(objects.size()),
      .pObjects = objects.data(),
  };
  bool skip = false;
  for (const auto& [handle, info] : messengers_) {
    if ((info.messageSeverity & severity) == 0 || (info.messageType & type) == 0) continue;
    skip = call(message, info.pfnUserCallback, severity, type, &data, info.pUserData) || skip;
  }
  return skip;
}

bool Callbacks::deliverToLegacyCallbacks(const Message& message) const {
  const VkDebugReportFlagsEXT flag = bySeverity(message.severity, VK_DEBUG_REPORT_ERROR_BIT_EXT,
                                                VK_DEBUG_REPORT_WARNING_BIT_EXT, VK_DEBUG_REPORT_INFORMATION_BIT_EXT);
  const NamedObject* first = message.objects.empty() ? nullptr : message.objects.data();
  // The two enums agree for every type that Clasp names.
  const auto type = static_cast<VkDebugReportObjectTypeEXT>(first != nullptr ? first->type : VK_OBJECT_TYPE_UNKNOWN);
  bool skip = false;
  for (const auto& [handle, info] : legacy_) {
    if ((info.flags & flag) == 0) continue;
    skip = call(message, info.pfnCallback, flag, type, first != nullptr ? first->handle : 0, message.number, 0,
                "Validation", message.text.c_str(), info.pUserData) ||
           skip;
  }
  return skip;
}

}  // namespace clasp::validation
