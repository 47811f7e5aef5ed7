#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "base/os/os.h"

namespace clasp::os {
namespace {

std::error_code lastError() { return {static_cast<int>(GetLastError()), std::system_category()}; }

std::wstring widen(std::string_view text) { return pathFromUtf8(text).wstring(); }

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

/// Quotes one argument so that CommandLineToArgvW gives it back: backslashes double only before a quote.
std::wstring quote(const std::wstring& word) {
  if (!word.empty() && word.find_first_of(L" \t\n\v\"") == std::wstring::npos) return word;
  std::wstring quoted = L"\"";
  size_t backslashes = 0;
  for (const wchar_t character : word) {
    if (character == L'"') quoted.append(backslashes + 1, L'\\');
    backslashes = character == L'\\' ? backslashes + 1 : 0;
    quoted += character;
  }
  return quoted.append(backslashes, L'\\') + L'"';
}

constexpr DWORD kShared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

HANDLE openFile(const std::filesystem::path& path, DWORD access, DWORD disposition) {
  return CreateFileW(path.c_str(), access, kShared, nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
}

bool isElevated() {
  HANDLE token = nullptr;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
  TOKEN_ELEVATION elevation = {};
  DWORD size = 0;
  GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size);
  CloseHandle(token);
  return elevation.TokenIsElevated != 0;
}

/// Each value's name is a path, and its data is 0 if the file is in use.
std::filesystem::path registeredSettingsFile(HKEY hive) {
  HKEY key = nullptr;
  if (RegOpenKeyExW(hive, L"Software\\Khronos\\Vulkan\\Settings", 0, KEY_READ, &key) != ERROR_SUCCESS) return {};
  std::filesystem::path found;
  LSTATUS status = ERROR_SUCCESS;
  for (DWORD index = 0; found.empty() && (status == ERROR_SUCCESS || status == ERROR_MORE_DATA); ++index) {
    wchar_t name[2048];
    DWORD length = std::size(name);
    DWORD type = 0;
    DWORD data = 0;
    DWORD size = sizeof data;
    status = RegEnumValueW(key, index, name, &length, nullptr, &type, reinterpret_cast<BYTE*>(&data), &size);
    std::error_code absent;
    if (status != ERROR_SUCCESS || type != REG_DWORD || data != 0) continue;
    if (std::filesystem::is_regular_file(name, absent)) found = name;
  }
  RegCloseKey(key);
  return found;
}

/// Holds the program and all that it starts.
HANDLE job = nullptr;
std::atomic<bool> interrupted{false};

/// The console sends Ctrl+C to the program too.
BOOL WINAPI noteInterrupt(DWORD /*event*/) {
  interrupted = true;
  return TRUE;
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

std::filesystem::path vkconfigSettingsFile() {
  const std::filesystem::path path = registeredSettingsFile(HKEY_LOCAL_MACHINE);
  return !path.empty() || isElevated() ? path : registeredSettingsFile(HKEY_CURRENT_USER);
}

ExitStatus run(const std::vector<std::string>& command) {
  std::wstring line;
  for (const std::string& word : command) line += (line.empty() ? L"" : L" ") + quote(widen(word));
  STARTUPINFOW startup = {.cb = sizeof(STARTUPINFOW)};
  PROCESS_INFORMATION process = {};
  if (!CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr, nullptr, &startup,
                      &process)) {
    return {.startError = lastError()};
  }
  job = CreateJobObjectW(nullptr, nullptr);
  // Without this, a program that asks to leave its job could not start its children.
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {{.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK}};
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject(job, process.hProcess);
  SetConsoleCtrlHandler(noteInterrupt, TRUE);
  ResumeThread(process.hThread);
  WaitForSingleObject(process.hProcess, INFINITE);
  DWORD code = 0;
  GetExitCodeProcess(process.hProcess, &code);
  CloseHandle(process.hThread);
  CloseHandle(process.hProcess);
  return {.code = static_cast<int>(code)};
}

bool hasDescendants() {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts = {};
  if (job != nullptr)
    QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts, nullptr);
  return counts.ActiveProcesses != 0;
}

bool wasInterrupted() { return interrupted; }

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
