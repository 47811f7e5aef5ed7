#include "support/environment.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <unistd.h>
#endif

#include <cstring>
#include <format>
#include <fstream>
#include <random>
#include <sstream>
#include <vector>

#include "base/os/os.h"

/// The driver keeps its compiler's state until the process ends. Khronos' layer is what finds leaked Vulkan objects.
// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer looks for this name.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:libLLVM\nleak:libvulkan_lvp\n";
}

namespace clasp::test {

std::filesystem::path buildFolder() { return os::executablePath().parent_path().parent_path(); }

#ifdef _WIN32

/// The driver, its cache and the home folder belong to Wine's Linux side, which .ci/windows sets up.
void isolateEnvironment() {
  os::setEnvironment("VK_LAYER_PATH",
                     std::format("{0}/{1};{0}/tests/{1}", os::toUtf8(buildFolder()), CLASP_EXPLICIT_DIR));
}

#else

void isolateEnvironment() {
  const auto chosen = [](const char* variable, const char* otherwise) {
    return os::environment(variable).empty() ? otherwise : os::environment(variable);
  };
  const std::string driver = chosen("CLASP_TEST_DRIVER", CLASP_LAVAPIPE);
  const std::string khronos = chosen("CLASP_TEST_KHRONOS", CLASP_KHRONOS_LAYER_DIR);

  std::vector<std::string> inherited;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    inherited.emplace_back(*entry, std::strchr(*entry, '='));
  }
  for (const std::string& name : inherited) {
    const bool harmless = name.starts_with("CLASP_TEST_") || name == "VK_LOADER_DEBUG";
    if (!harmless && (name.starts_with("VK_") || name.starts_with("CLASP_") || name.starts_with("XDG_"))) {
      unsetenv(name.c_str());
    }
  }
  const std::string build = buildFolder();
  for (const char* name : {"HOME", "XDG_DATA_DIRS", "XDG_CONFIG_DIRS"}) {
    os::setEnvironment(name, build + "/tests/empty");
  }
  // Compiling the shaders takes lavapipe seconds, so every test shares one cache.
  std::filesystem::create_directories(build + "/tests/cache");
  os::setEnvironment("XDG_CACHE_HOME", build + "/tests/cache");

  // Where a lavapipe without memfd keeps device memory. On a disk, writeback disturbs timings above a few gigabytes.
  if (const std::string folder = os::environment("CLASP_TEST_MEMORY_DIR"); !folder.empty()) {
    os::setEnvironment("XDG_RUNTIME_DIR", folder);
  }

  os::setEnvironment("VK_DRIVER_FILES", driver);
  os::setEnvironment("VK_LAYER_PATH", std::format("{0}/{1}:{0}/tests/{1}:{2}", build, CLASP_EXPLICIT_DIR, khronos));
}

std::string libraryOf(void (*function)()) {
  Dl_info library = {};
  return dladdr(reinterpret_cast<void*>(function), &library) != 0 ? std::filesystem::path(library.dli_fname).filename()
                                                                  : "";
}

#endif

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  os::setEnvironment(name, value);
}

ScopedVariable::~ScopedVariable() { os::setEnvironment(name_, before_.value_or("")); }

TemporaryFolder::TemporaryFolder() {
  std::random_device random;
  path = std::filesystem::temp_directory_path() / std::format("clasp-test-{:08x}{:08x}", random(), random());
  if (!create_directory(path)) throw std::runtime_error(os::toUtf8(path) + " already exists");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path, ignored);
}

std::string TemporaryFolder::write(const std::filesystem::path& name, std::string_view content) const {
  create_directories((path / name).parent_path());
  std::ofstream(path / name, std::ios::binary) << content;
  return os::toUtf8(path / name);
}

std::string TemporaryFolder::read(const std::filesystem::path& name) const {
  return (std::ostringstream() << std::ifstream(path / name, std::ios::binary).rdbuf()).str();
}

}  // namespace clasp::test
