// Running a program, and keeping track of what it starts.
#include "base/os/windows_api.h"
#include "base/text.h"

namespace clasp::os {
namespace {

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

/// cmd.exe has rules of its own: nothing is special between quotes, and a quote is doubled.
std::string quoteForBatch(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\"&|<>^()!,;=") == std::string::npos) return word;
  std::string quoted = "\"";
  for (const char character : word) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

/// CreateProcessW tries only .exe, where a shell tries all of PATHEXT in each folder. Empty unless that finds a batch
/// file.
std::filesystem::path findBatchFile(const std::string& program) {
  const std::filesystem::path name = pathFromUtf8(program);
  std::vector<std::string> folders = {"."};
  if (!name.has_parent_path()) folders.append_range(split(environment("PATH"), ";"));
  std::vector<std::string> endings = {".com", ".exe", ".bat", ".cmd"};
  if (std::ranges::contains(endings, lowerCase(toUtf8(name.extension())))) endings = {""};
  for (const std::string& folder : folders) {
    for (const std::string& ending : endings) {
      std::filesystem::path path = (pathFromUtf8(trim(folder, "\"")) / name).concat(ending);
      std::error_code absent;
      if (!is_regular_file(path, absent)) continue;
      const std::string found = lowerCase(toUtf8(path.extension()));
      return found == ".bat" || found == ".cmd" ? path.make_preferred() : std::filesystem::path();
    }
  }
  return {};
}

/// Empty if a word cannot be passed on as it is.
std::wstring commandLine(const std::vector<std::string>& command) {
  const std::filesystem::path batch = findBatchFile(command.front());
  if (batch.empty()) {
    std::wstring line;
    for (const std::string& word : command) line += (line.empty() ? L"" : L" ") + quote(widen(word));
    return line;
  }
  std::string words = quoteForBatch(toUtf8(batch));
  for (const std::string& word : command | std::views::drop(1)) words += " " + quoteForBatch(word);
  // No quoting keeps cmd.exe from ending the command at a line break, or from acting on a %.
  if (words.find_first_of("\r\n%") != std::string::npos) return {};
  wchar_t system[MAX_PATH] = {};
  GetSystemDirectoryW(system, MAX_PATH);
  return quote(std::wstring(system) + L"\\cmd.exe") + L" /d /v:off /s /c \"" + widen(words) + L'"';
}

/// Holds the program and all that it starts.
HANDLE job = nullptr;
std::atomic<bool> interrupted{false};

/// Without the right to break away, a program that asks to leave its job could not start its children.
void limitJob(DWORD flags) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {{.LimitFlags = flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK}};
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

/// The console sends Ctrl+C to the program too.
BOOL WINAPI noteInterrupt(DWORD /*event*/) {
  interrupted = true;
  return TRUE;
}

}  // namespace

ExitStatus run(const std::vector<std::string>& command) {
  std::wstring line = commandLine(command);
  if (line.empty()) return {.startError = std::make_error_code(std::errc::invalid_argument)};
  STARTUPINFOW startup = {.cb = sizeof(STARTUPINFOW)};
  PROCESS_INFORMATION process = {};
  if (!CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr, nullptr, &startup,
                      &process)) {
    return {.startError = lastError()};
  }
  job = CreateJobObjectW(nullptr, nullptr);
  // A process that is killed gets no chance to pass that on, but its handles are closed.
  limitJob(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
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
  if (job != nullptr) {
    QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts, nullptr);
  }
  return counts.ActiveProcesses != 0;
}

void releaseDescendants() {
  if (job != nullptr) limitJob(0);
}

bool wasInterrupted() { return interrupted; }

}  // namespace clasp::os
