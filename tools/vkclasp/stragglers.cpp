#include "stragglers.h"

#include <chrono>
#include <print>
#include <set>
#include <thread>

namespace clasp::runner {
namespace {

/// A process that is about to load the layer looks just like a daemon that never will. Both get this long.
constexpr std::chrono::seconds kGrace(3);
constexpr std::chrono::milliseconds kPollInterval(20);

}  // namespace

Stragglers awaitStragglers(const Run& run) {
  using Clock = std::chrono::steady_clock;
  auto deadline = Clock::now() + kGrace;
  std::set<std::optional<uint32_t>> announced;
  for (;; std::this_thread::sleep_for(kPollInterval)) {
    const bool descendants = os::hasDescendants();
    const std::optional<uint32_t> holder = os::holderOf(run.lock());
    if (!holder && !descendants) return Stragglers::kNone;
    if (os::wasInterrupted()) return Stragglers::kInterrupted;
    if (holder) deadline = Clock::now() + kGrace;
    if (Clock::now() > deadline) return Stragglers::kWithoutLayer;

    if (holder && announced.insert(holder).second) {
      const std::string name = *holder != 0 ? std::format("process {}", *holder) : "a process";
      std::print(stderr,
                 "vkclasp: the command has ended; waiting for {}, which has the layer loaded. Ctrl+C stops waiting.\n",
                 name);
    } else if (announced.empty()) {
      announced.emplace();
      std::print(stderr, "vkclasp: the command left processes running; waiting up to {} for one to load the layer.\n",
                 kGrace);
    }
  }
}

}  // namespace clasp::runner
