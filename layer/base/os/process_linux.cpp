#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/os/os.h"

namespace clasp::os {
namespace {

std::error_code lastError() { return {errno, std::generic_category()}; }

std::atomic<pid_t> child{0};
std::atomic<bool> interrupted{false};

void forwardSignal(int number, siginfo_t* info, void* /*context*/) {
  interrupted = true;
  // What the terminal sends reaches the child anyway.
  const pid_t target = child.load();
  if (target > 0 && info->si_code != SI_KERNEL) kill(target, number);
}

}  // namespace

const char kPathListSeparator = ':';

AppendFile::~AppendFile() {
  if (isOpen()) close(static_cast<int>(handle_));
}

std::error_code AppendFile::open(const std::filesystem::path& path) {
  handle_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  return isOpen() ? std::error_code{} : lastError();
}

std::error_code AppendFile::append(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = write(static_cast<int>(handle_), text.data(), text.size());
    if (written < 0 && errno != EINTR) return lastError();
    if (written > 0) text.remove_prefix(static_cast<size_t>(written));
  }
  return {};
}

MappedNumber::MappedNumber(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) throw std::system_error(lastError());
  // Written and not just sized, so that a full disk is an error now and not a SIGBUS later.
  constexpr uint64_t kZero = 0;
  const bool written = write(file, &kZero, sizeof kZero) == sizeof kZero;
  void* memory = written ? mmap(nullptr, sizeof kZero, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  const std::error_code error = lastError();
  close(file);
  if (memory == MAP_FAILED) throw std::system_error(error);
  number_ = static_cast<uint64_t*>(memory);
}

MappedNumber::~MappedNumber() { munmap(number_, sizeof *number_); }

std::error_code holdUntilExit(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const struct flock lock = {.l_type = F_RDLCK};
  return file >= 0 && fcntl(file, F_SETLK, &lock) == 0 ? std::error_code{} : lastError();
}

std::optional<uint32_t> holderOf(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  struct flock lock = {.l_type = F_WRLCK};
  const bool held = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(file);
  return held ? std::optional<uint32_t>(lock.l_pid) : std::nullopt;
}

void breakIntoDebugger() { std::raise(SIGTRAP); }

void writeToDebugger(const std::string& /*text*/) {}

uint32_t processId() { return static_cast<uint32_t>(getpid()); }

void pinLibrary() {}  // The layers are linked with -z nodelete.

bool isLibraryLoaded(const std::string& name) {
  void* library = dlopen(("lib" + name + ".so").c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr && dlclose(library) == 0;
}

bool isInLibrary(const void* code, const std::string& name) {
  Dl_info library = {};
  if (dladdr(code, &library) == 0 || library.dli_fname == nullptr) return false;
  return std::filesystem::path(library.dli_fname).filename() == "lib" + name + ".so";
}

ExitStatus run(const std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  // Orphans become children of this process, which is how hasDescendants() knows of them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t started = 0;
  if (const int error = posix_spawnp(&started, words[0], nullptr, nullptr, words.data(), environ)) {
    return {.startError = {error, std::generic_category()}};
  }
  child = started;
  struct sigaction action = {};
  action.sa_sigaction = forwardSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaction(number, &action, nullptr);

  int status = 0;
  pid_t ended = 0;
  while (ended >= 0 && ended != started) ended = wait(&status);
  child = 0;
  if (ended < 0) return {.startError = lastError()};
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)} : ExitStatus{.code = WEXITSTATUS(status)};
}

bool hasDescendants() {
  for (;;) {
    if (const pid_t ended = waitpid(-1, nullptr, WNOHANG); ended <= 0) return ended == 0;
  }
}

void releaseDescendants() {}

bool wasInterrupted() { return interrupted; }

void setEnvironment(const std::string& name, const std::string& value) {
  if (value.empty()) {
    unsetenv(name.c_str());
  } else {
    setenv(name.c_str(), value.c_str(), 1);
  }
}

std::string environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::filesystem::path executablePath() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace clasp::os
