#include <gtest/gtest.h>

#include "support/environment.h"

/// The driver keeps its compiler's state until the process ends. Khronos' layer is what finds leaked Vulkan objects.
// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer looks for this name.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:libLLVM\nleak:libvulkan_lvp\n";
}

int main(int argc, char** argv) {
  clasp::test::isolateEnvironment();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
