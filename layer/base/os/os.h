// Every call to the operating system, with one implementation for Linux and one for Windows.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace clasp::os {

/// Whether the bytes can be read without a fault. On Linux, the caller's stack, the main heap and the
/// executable's own data need no system call.
bool isReadable(const void* pointer, size_t size);
bool isWritable(const void* pointer, size_t size);

template <typename Structure>
bool isAligned(const Structure* pointer) {
  return reinterpret_cast<uintptr_t>(pointer) % alignof(Structure) == 0;
}

/// Most arguments are a caller's variables, in the very page that the stack has reached.
template <typename Structure>
bool isInCurrentStackPage(const Structure* pointer) {
  constexpr uintptr_t kSmallestPage = 4096;
  const char here = 0;
  const uintptr_t page = reinterpret_cast<uintptr_t>(&here) & ~(kSmallestPage - 1);
  return reinterpret_cast<uintptr_t>(pointer) - page <= kSmallestPage - sizeof(Structure);
}

template <typename Structure>
bool canRead(const Structure* pointer) {
  return isAligned(pointer) && (isInCurrentStackPage(pointer) || isReadable(pointer, sizeof(Structure)));
}

template <typename Structure>
bool canWrite(const Structure* pointer) {
  return isAligned(pointer) && (isInCurrentStackPage(pointer) || isWritable(pointer, sizeof(Structure)));
}

/// A file that several processes can append to at once, each append staying in one piece.
class AppendFile {
 public:
  AppendFile() = default;
  AppendFile(const AppendFile&) = delete;
  AppendFile& operator=(const AppendFile&) = delete;
  ~AppendFile();

  std::error_code open(const std::filesystem::path& path);
  std::error_code append(std::string_view text) const;
  bool isOpen() const { return handle_ != kClosed; }

 private:
  static constexpr intptr_t kClosed = -1;
  intptr_t handle_ = kClosed;
};

/// A number that lives in a new file of 8 bytes. Setting it is one store, and it survives any end of the process.
class MappedNumber {
 public:
  /// Throws std::system_error.
  explicit MappedNumber(const std::filesystem::path& path);
  MappedNumber(const MappedNumber&) = delete;
  MappedNumber& operator=(const MappedNumber&) = delete;
  ~MappedNumber();

  void set(uint64_t value) const { std::atomic_ref(*number_).store(value, std::memory_order_relaxed); }
  uint64_t get() const { return std::atomic_ref(*number_).load(std::memory_order_relaxed); }

 private:
  uint64_t* number_;
};

/// Takes a shared lock on an existing file until this process ends. Its children don't inherit the lock. Call it once.
std::error_code holdUntilExit(const std::filesystem::path& path);
/// One of the other processes that hold the file, if any: its ID, or 0 where the system doesn't tell.
std::optional<uint32_t> holderOf(const std::filesystem::path& path);

void breakIntoDebugger();
void writeToDebugger(const std::string& text);
uint32_t processId();
/// Keeps the calling library loaded until the process ends.
void pinLibrary();
/// `name` has no "lib" before it and no extension.
bool isLibraryLoaded(const std::string& name);
bool isInLibrary(const void* code, const std::string& name);
/// The layer settings file that vkconfig writes, if there is one.
std::filesystem::path vkconfigSettingsFile();

struct ExitStatus {
  std::error_code startError;
  int code = 0;
  int signal = 0;
};

/// Runs a program found on PATH, with no shell in between, and waits for it. Interrupts go to the program.
ExitStatus run(const std::vector<std::string>& command);
/// After run(): whether any process that the program started, however indirectly, is still running.
bool hasDescendants();
/// On Windows they end with this process, however it ends, until this is called.
void releaseDescendants();
/// Whether this process has been asked to stop since run() began.
bool wasInterrupted();
/// An unset variable and an empty one are the same. Text is UTF-8.
std::string environment(const std::string& name);
void setEnvironment(const std::string& name, const std::string& value);
std::filesystem::path executablePath();

extern const char kPathListSeparator;

inline std::filesystem::path pathFromUtf8(std::string_view text) { return std::u8string(text.begin(), text.end()); }

inline std::string toUtf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace clasp::os
