#include "validation/engine/tool_properties.h"

#include "validation/engine/validated_instance.h"

namespace clasp::validation {
namespace {

template <auto Next>
VKAPI_ATTR VkResult VKAPI_CALL listTools(VkPhysicalDevice physical, uint32_t* count,
                                         VkPhysicalDeviceToolProperties* tools) {
  if (tools != nullptr && *count == 0) return VK_INCOMPLETE;
  uint32_t others = tools != nullptr ? *count - 1 : 0;
  const VkResult result = (Instance::of(physical).vk.*Next)(physical, &others, tools != nullptr ? tools + 1 : nullptr);
  if (result < VK_SUCCESS) return result;
  *count = others + 1;
  if (tools == nullptr) return result;
  *tools = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES,
      .pNext = tools->pNext,
      .name = "Clasp",
      .version = CLASP_VERSION,
      .purposes = VK_TOOL_PURPOSE_VALIDATION_BIT | VK_TOOL_PURPOSE_DEBUG_REPORTING_BIT_EXT |
                  VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT,
      .description = "Validation of cluster acceleration structures",
  };
  std::string_view(kLayerName).copy(tools->layer, sizeof tools->layer - 1);
  return result;
}

}  // namespace

HookTable toolHooks() {
  // The first match wins, and a core name matches its aliases too.
  static const Hook hooks[] = {
      CLASP_HOOK_AS(GetPhysicalDeviceToolPropertiesEXT,
                    listTools<&InstanceDispatch::GetPhysicalDeviceToolPropertiesEXT>),
      CLASP_HOOK_AS(GetPhysicalDeviceToolProperties, listTools<&InstanceDispatch::GetPhysicalDeviceToolProperties>),
  };
  return hooks;
}

}  // namespace clasp::validation
