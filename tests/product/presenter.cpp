// clasp-presenter [STEP...]: like a game, it builds and presents in every frame, never waits for the last, and never
// ends. Steps: `fault` spoils the third frame's build, `require` insists on an extension, and `use` also calls it.
#include <print>
#include <set>

#include "support/builders.h"
#include "support/semaphores.h"

namespace clasp::test {
namespace {

VkSwapchainKHR makeSwapchain(const kit::Instance& instance, const kit::Device& device) {
  VkSwapchainCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .minImageCount = 4,
      .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
      .imageExtent = {16, 16},
      .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
  };
  const VkHeadlessSurfaceCreateInfoEXT surface = {VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
  kit::check(
      KIT_INSTANCE_COMMAND(instance, vkCreateHeadlessSurfaceEXT)(instance.handle, &surface, nullptr, &info.surface));
  VkSwapchainKHR swapchain = VK_NULL_HANDLE;
  kit::check(vkCreateSwapchainKHR(device.handle, &info, nullptr, &swapchain));
  return swapchain;
}

void present(const std::set<std::string>& steps) {
  const kit::Instance instance({}, nullptr, VK_API_VERSION_1_3,
                               {VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME});
  kit::DeviceOptions options = {.extensions = {VK_KHR_SWAPCHAIN_EXTENSION_NAME}};
  if (steps.contains("require")) options.extensions.push_back(VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME);
  const kit::Device device(instance, options);
  const VkSwapchainKHR swapchain = makeSwapchain(instance, device);
  Builders builders(device);
  const Operation& operation = builders.clusters();
  const kit::Commands commands(device);
  const Fence fence(device);
  for (int frame = 1;; ++frame) {
    uint32_t image = 0;
    kit::check(vkAcquireNextImageKHR(device.handle, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence.handle, &image));
    kit::check(fence.wait());
    kit::check(vkResetFences(device.handle, 1, &fence.handle));
    kit::check(vkQueueWaitIdle(device.queues[0]));
    if (frame == 3 && steps.contains("fault")) operation.record<ClusterRecord>(0).clusterID = UINT32_MAX;
    commands.begin();
    if (steps.contains("use")) {
      const VkExtent2D size = {1, 1};
      const VkFragmentShadingRateCombinerOpKHR combiners[2] = {};
      KIT_COMMAND(device, vkCmdSetFragmentShadingRateKHR)(commands.handle, &size, combiners);
    }
    commands.build(operation.info);
    commands.end();
    kit::check(commands.submit());
    std::print("frame {}\n", frame);
    const VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 0, nullptr, 1, &swapchain, &image};
    kit::check(vkQueuePresentKHR(device.queues[0], &info));
  }
}

}  // namespace
}  // namespace clasp::test

int main(int argc, char** argv) try {
  clasp::test::present({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "clasp-presenter: %s\n", error.what());
  return 1;
}
