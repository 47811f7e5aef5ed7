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
  constexpr DWORD kShared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  handle_ = reinterpret_cast<intptr_t>(
      CreateFileW(path.c_str(), FILE_APPEND_DATA, kShared, nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr));
  return isOpen() ? std::error_code{} : lastError();
}

std::error_code AppendFile::append(std::string_view text) const {
  DWORD written = 0;
  const bool complete =
      WriteFile(reinterpret_cast<HANDLE>(handle_), text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
  return complete ? std::error_code{} : lastError();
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

ExitStatus run(const std::vector<std::string>& command) {
  std::wstring line;
  for (const std::string& word : command) line += (line.empty() ? L"" : L" ") + quote(widen(word));
  STARTUPINFOW startup = {.cb = sizeof(STARTUPINFOW)};
  PROCESS_INFORMATION process = {};
  if (!CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &process)) {
    return {.startError = lastError()};
  }
  // Set only now, because a child inherits it. The console sends Ctrl+C to the child too.
  SetConsoleCtrlHandler(nullptr, TRUE);
  WaitForSingleObject(process.hProcess, INFINITE);
  DWORD code = 0;
  GetExitCodeProcess(process.hProcess, &code);
  CloseHandle(process.hThread);
  CloseHandle(process.hProcess);
  return {.code = static_cast<int>(code)};
}

std::string environment(const std::string& name) {
  const wchar_t* value = _wgetenv(widen(name).c_str());
  return value != nullptr ? toUtf8(value) : "";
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
