// Keeps the machine's own layers, drivers and settings away from tests and benchmarks.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace clasp::test {

inline constexpr const char* kValidation = "VK_LAYER_CLASP_cluster_validation";
inline constexpr const char* kSimulator = "VK_LAYER_CLASP_cluster_simulator";
inline constexpr const char* kKhronos = "VK_LAYER_KHRONOS_validation";

/// Chooses lavapipe, or the driver manifest in CLASP_TEST_DRIVER, and this build's layers.
/// CLASP_TEST_KHRONOS names another folder for the manifest of Khronos' layer.
void isolateEnvironment();
std::filesystem::path buildFolder();

/// The file name of the library that a command is in.
std::string libraryOf(void (*function)());

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// Returns the file's path.
  std::string write(const std::filesystem::path& name, std::string_view content) const;
  std::string read(const std::filesystem::path& name) const;

  std::filesystem::path path;
};

}  // namespace clasp::test
