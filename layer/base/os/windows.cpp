#include "base/os/windows_api.h"

namespace clasp::os {
namespace {

bool isAccessible(const void* pointer, size_t size, DWORD protections) {
  auto address = reinterpret_cast<uintptr_t>(pointer);
  if (size > UINTPTR_MAX - address) return false;
  const uintptr_t end = address + size;
  ULONG_PTR stackLow = 0;
  ULONG_PTR stackHigh = 0;
  GetCurrentThreadStackLimits(&stackLow, &stackHigh);
  const auto frame = reinterpret_cast<uintptr_t>(&stackLow);
  if (stackLow <= frame && frame <= address && end <= stackHigh) return true;

  while (address < end) {
    MEMORY_BASIC_INFORMATION region;
    if (VirtualQuery(reinterpret_cast<const void*>(address), &region, sizeof region) == 0) return false;
    if (region.State != MEM_COMMIT || (region.Protect & PAGE_GUARD) != 0) return false;
    if ((region.Protect & protections) == 0) return false;
    address = reinterpret_cast<uintptr_t>(region.BaseAddress) + region.RegionSize;
  }
  return true;
}

constexpr DWORD kWritablePages = PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;

constexpr DWORD kShared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

HANDLE openFile(const std::filesystem::path& path, DWORD access, DWORD disposition) {
  return CreateFileW(path.c_str(), access, kShared, nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
}

}  // namespace

const char kPathListSeparator = ';';

bool isReadable(const void* pointer, size_t size) {
  return isAccessible(pointer, size, kWritablePages | PAGE_READONLY | PAGE_EXECUTE_READ);
}

bool isWritable(const void* pointer, size_t size) { return isAccessible(pointer, size, kWritablePages); }

AppendFile::~AppendFile() {
  if (isOpen()) CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

std::error_code AppendFile::open(const std::filesystem::path& path) {
  handle_ = reinterpret_cast<intptr_t>(openFile(path, FILE_APPEND_DATA, OPEN_ALWAYS));
  return isOpen() ? std::error_code{} : lastError();
}

std::error_code AppendFile::append(std::string_view text) const {
  DWORD written = 0;
  const bool complete =
      WriteFile(reinterpret_cast<HANDLE>(handle_), text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
  return complete ? std::error_code{} : lastError();
}

MappedNumber::MappedNumber(const std::filesystem::path& path) {
  const HANDLE file = openFile(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
  if (file == INVALID_HANDLE_VALUE) throw std::system_error(lastError());
  const HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READWRITE, 0, sizeof *number_, nullptr);
  number_ = static_cast<uint64_t*>(mapping != nullptr ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0) : nullptr);
  const std::error_code error = lastError();
  if (mapping != nullptr) CloseHandle(mapping);
  CloseHandle(file);
  if (number_ == nullptr) throw std::system_error(error);
  set(0);
}

MappedNumber::~MappedNumber() { UnmapViewOfFile(number_); }

std::error_code holdUntilExit(const std::filesystem::path& path) {
  const HANDLE file = openFile(path, GENERIC_READ, OPEN_EXISTING);
  OVERLAPPED start = {};
  return file != INVALID_HANDLE_VALUE && LockFileEx(file, 0, 0, 1, 0, &start) ? std::error_code{} : lastError();
}

std::optional<uint32_t> holderOf(const std::filesystem::path& path) {
  const HANDLE file = openFile(path, GENERIC_READ, OPEN_EXISTING);
  if (file == INVALID_HANDLE_VALUE) return std::nullopt;
  const bool held = !LockFile(file, 0, 0, 1, 0);
  if (!held) UnlockFile(file, 0, 0, 1, 0);
  CloseHandle(file);
  return held ? std::optional<uint32_t>(0) : std::nullopt;
}

void breakIntoDebugger() { DebugBreak(); }

void writeToDebugger(const std::string& text) { OutputDebugStringA(text.c_str()); }

uint32_t processId() { return GetCurrentProcessId(); }

void pinLibrary() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     reinterpret_cast<LPCWSTR>(&kPathListSeparator), &module);
}

bool isLibraryLoaded(const std::string& name) { return GetModuleHandleW(widen(name + ".dll").c_str()) != nullptr; }

bool isInLibrary(const void* code, const std::string& name) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     static_cast<LPCWSTR>(code), &module);
  return module != nullptr && module == GetModuleHandleW(widen(name + ".dll").c_str());
}

/// Not _wgetenv, whose copy misses what a program with another C runtime has set.
std::string environment(const std::string& name) {
  std::wstring value(32768, L'\0');
  const DWORD length = GetEnvironmentVariableW(widen(name).c_str(), value.data(), static_cast<DWORD>(value.size()));
  return length < value.size() ? toUtf8(value.substr(0, length)) : "";
}

void setEnvironment(const std::string& name, const std::string& value) {
  _wputenv_s(widen(name).c_str(), widen(value).c_str());
}

std::filesystem::path executablePath() {
  std::wstring path(32768, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

}  // namespace clasp::os
