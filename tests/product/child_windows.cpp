// clasp-child crash | sleep | kill VKCLASP: the fates of a process on Windows.
// `kill` runs `sleep` under vkclasp, kills vkclasp, and succeeds if the sleeper goes with it.
#include <format>

#include "base/os/windows_api.h"

namespace {

constexpr DWORD kPatience = 120'000;

/// A mutex is abandoned when its owner ends, which needs no process ID.
int killRunner(const std::wstring& vkclasp, HANDLE started, HANDLE alive) {
  std::wstring line = std::format(L"\"{}\" -- \"{}\" sleep", vkclasp, clasp::os::executablePath().wstring());
  STARTUPINFOW startup = {.cb = sizeof(STARTUPINFOW)};
  PROCESS_INFORMATION runner = {};
  if (!CreateProcessW(nullptr, line.data(), nullptr, nullptr, FALSE, 0, nullptr, nullptr, &startup, &runner)) return 2;
  if (WaitForSingleObject(started, kPatience) != WAIT_OBJECT_0) return 3;
  TerminateProcess(runner.hProcess, 1);
  return WaitForSingleObject(alive, kPatience) == WAIT_ABANDONED ? 0 : 4;
}

}  // namespace

int wmain(int count, wchar_t** words) {
  const std::wstring_view step = count > 1 ? words[1] : L"";
  const HANDLE started = CreateEventW(nullptr, TRUE, FALSE, L"clasp-child-started");
  const HANDLE alive = CreateMutexW(nullptr, FALSE, L"clasp-child-alive");
  if (step == L"kill" && count == 3) return killRunner(words[2], started, alive);
  if (step == L"crash") {
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
  }
  if (step != L"sleep") return 1;
  WaitForSingleObject(alive, INFINITE);
  SetEvent(started);
  Sleep(INFINITE);
  return 1;
}
