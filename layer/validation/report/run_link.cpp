#include "validation/report/run_link.h"

#include <format>
#include <mutex>
#include <random>
#include <set>

#include "base/handle_map.h"

namespace clasp::validation {

void joinRun(const Run& run) {
  os::AppendFile instances;
  std::error_code error = instances.open(run.instances());
  if (!error) error = instances.append(".");
  if (error) throw std::system_error(error);

  struct Joined {
    std::mutex mutex;
    /// By process too, since a forked child inherits this set but not the lock.
    std::set<std::pair<uint32_t, std::filesystem::path>> runs;
  };
  static Immortal<Joined> joined;
  const std::lock_guard lock(joined->mutex);
  if (joined->runs.emplace(os::processId(), run.folder).second) error = os::holdUntilExit(run.lock());
  if (error) throw std::system_error(error);
}

void PendingCount::open(std::span<const Run> runs) {
  for (const Run& run : runs) {
    // Process IDs are reused, and containers share them.
    const auto name = std::format("{}-{:x}{}", os::processId(), std::random_device()(), Run::kPendingExtension);
    files_.emplace_back(run.folder / name);
  }
}

PendingCount::~PendingCount() {
  for (const File& file : files_) {
    std::error_code ignored;
    if (file.number.get() == 0) std::filesystem::remove(file.path, ignored);
  }
}

}  // namespace clasp::validation
