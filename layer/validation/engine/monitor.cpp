#include "validation/engine/monitor.h"

#include <algorithm>

#include "gpu/gpu_context.h"
#include "validation/engine/validated_device.h"

namespace clasp::validation {
namespace {

constexpr auto kWatchInterval = std::chrono::milliseconds(2);
/// The watcher keeps polling this many times after the last work, so that a running program's submits never wake it.
constexpr int kIdlePollsBeforeSleep = 100;
/// Only an invalid program can make command buffers execute each other in a circle.
constexpr int kDeepestNesting = 16;

}  // namespace

Monitor::Monitor(ValidatedDevice& device, VkDeviceSize mostScratch)
    : device_(device), mostScratch_(mostScratch), findings_(GpuContext::of(device).memory) {}

void Monitor::subscribe(QueueEvents& events) {
  events.submitting.subscribe(
      [this](VkQueue queue, CommandBuffer& buffer) { expect(queue, buffer.part<CheckedCommands>()); });
  events.aboutToSubmit.subscribe([this](VkQueue queue, VkFence /*fence*/) { confirm(queue); });
  events.submitFailed.subscribe([this](VkQueue queue) { cancel(queue); });
  events.waited.subscribe([this](const Wait& wait) {
    poll();
    // A process may end right after this wait with no exit handlers, as under vkclasp --frames.
    if (wait.idle && wait.idleQueue == VK_NULL_HANDLE) device_.tallies.flush();
  });
  events.deviceLost.subscribe([this](const char* /*command*/) { poll(); });
}

void Monitor::expect(VkQueue queue, CheckedCommands& primary) noexcept {
  if (primary.steps.empty()) return;
  const std::lock_guard lock(mutex_);
  // An earlier run of this command buffer that has finished must not look like a concurrent one.
  if (primary.pendingExecutions != 0) collect();
  ++submissions_;
  const bool added = attempt([&] {
    Lane& lane = findLane(queue) != nullptr ? *findLane(queue) : lanes_.emplace_back(queue);
    if (!std::exchange(lane.submitting, true)) lane.beginSubmit();
    enqueue(lane, primary, primary, 0, 0);
  });
  if (!added) {
    device_.tallies.addGap(kGapFailure, 1, "vkQueueSubmit");
    lostTrack(queue);
  }
  publishPending();
}

void Monitor::confirm(VkQueue queue) noexcept {
  if (pending_ != 0) {
    const std::lock_guard lock(mutex_);
    Lane* lane = findLane(queue);
    if (lane != nullptr && !std::exchange(lane->submitting, false)) lane->beginSubmit();
    if (lane != nullptr && !lane->unconfirmed().empty() && !lane->equip(GpuContext::of(device_).memory, mostScratch_)) {
      device_.tallies.addGap(kGapBudget, lane->unconfirmed().size(), "vkQueueSubmit");
      for (const Execution& execution : lane->unconfirmed()) storeForDevice(execution.command().arguments->idle, 1);
      lostTrack(queue);
    }
    // Without the thread, findings are still collected at the program's waits.
    if (!watcher_.joinable() && !stopping_) attempt([&] { watcher_ = std::thread(&Monitor::watch, this); });
    if (std::exchange(watcherSleeps_, false)) wake_.notify_one();
  }
  device_.reporter.deliver();
}

Lane* Monitor::findLane(VkQueue queue) {
  const auto found = std::ranges::find(lanes_, queue, &Lane::queue);
  return found != lanes_.end() ? &*found : nullptr;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by kDeepestNesting.
void Monitor::enqueue(Lane& lane, CheckedCommands& checked, CheckedCommands& primary, Labels::Mark primaryLabels,
                      int depth) {
  noteQueue(checked, lane.queue);
  for (const CheckedCommands::Step& step : checked.steps) {
    if (step.secondary != VK_NULL_HANDLE) {
      const CommandBuffer* secondary = CommandBuffer::find(step.secondary);
      if (secondary == nullptr || depth == kDeepestNesting) continue;
      enqueue(lane, secondary->part<CheckedCommands>(), primary, depth == 0 ? step.labels : primaryLabels, depth + 1);
      continue;
    }
    CheckedCommand& command = checked.commands[step.command];
    const Execution execution = {&checked,
                                 &primary,
                                 primaryLabels,
                                 step.command,
                                 command.submissions + 1,
                                 submissions_,
                                 command.kind->demand(device_, command),
                                 device_.queueLabels.of(lane.queue)};
    if (command.hostCause != nullptr) poster_.noteSpoilt(command);
    lane.add(execution);
    if (command.submissions++ == 0 && command.isBuild()) {
      device_.builds.add(command.number, command.noun, execution.innermostLabel());
    }
    ++checked.pendingExecutions;
    ++primary.pendingExecutions;
    ++executions_;
    demand_.ledgerBytes += execution.demand.ledgerBytes;
    demand_.ledgerCeiling = std::max(demand_.ledgerCeiling, execution.demand.ledgerCeiling);
  }
}

/// A recorded command names one queue's memory, which executions on two queues could use at the same time.
void Monitor::noteQueue(CheckedCommands& checked, VkQueue queue) {
  checked.contended = checked.pendingExecutions != 0 && (checked.contended || checked.lastQueue != queue);
  const VkQueue other = std::exchange(checked.lastQueue, queue);
  if (!checked.contended || checked.commands.empty()) return;
  for (const CheckedCommand& command : checked.commands) storeForDevice(command.arguments->idle, 1);
  device_.tallies.addGap(kGapConcurrent, checked.commands.size(), "vkQueueSubmit");
  lostTrack(other);
  lostTrack(queue);
}

void Monitor::cancel(VkQueue queue) noexcept {
  const std::lock_guard lock(mutex_);
  Lane* lane = findLane(queue);
  if (lane == nullptr) return;
  for (const Execution& execution : lane->unconfirmed()) {
    --execution.command().submissions;
    drop(execution);
  }
  lane->removeUnconfirmed();
  publishPending();
}

void Monitor::poll() noexcept {
  if (pending_ != 0) {
    const std::lock_guard lock(mutex_);
    collect();
  }
  device_.reporter.deliver();
}

void Monitor::collect() noexcept {
  const auto readFindings = [&] {
    findings_.read([&](const DeviceFinding& found) {
      if (!attempt([&] { post(found); })) device_.reporter.noteLostFinding();
    });
  };
  readFindings();
  for (Lane& lane : lanes_) {
    while (!lane.pending().empty() && lane.pending().front().hasReached(&Progress::finished)) {
      // Its last findings may have arrived since the ring was read, and they need it to be pending.
      readFindings();
      count(lane.queue, lane.pending().front());
      drop(lane.pending().front());
      lane.popFinished();
    }
  }
  publishPending();
}

void Monitor::post(const DeviceFinding& found) {
  for (Lane& lane : lanes_) {
    const auto pending = lane.pending();
    const auto match =
        std::ranges::find(pending, found.build, [](const Execution& each) { return each.command().number; });
    if (match != pending.end()) return poster_.post(found, &*match);
  }
  poster_.post(found, nullptr);
}

void Monitor::count(VkQueue queue, const Execution& execution) {
  CheckedCommand& command = execution.command();
  const auto news = [](uint32_t& sum, uint32_t& counted) {
    const uint32_t now = loadFromDevice(sum);
    return now - std::exchange(counted, now);
  };
  Progress& progress = *command.progress;
  for (uint32_t gap = 0; gap < kDeviceGapCount; ++gap) {
    if (const uint32_t count = news(progress.gaps[gap], command.counted.gaps[gap])) {
      device_.tallies.addGap(gap, count, command.name);
    }
  }
  if (command.isBuild()) {
    device_.tallies.add(&Tally::records, news(progress.records, command.counted.records));
    device_.tallies.add(&Tally::buildsExecuted);
  }
  finished(queue, execution, news(progress.findings, command.counted.findings));
}

/// The counts go last: once they reach 0, another thread may reset the command buffers without the lock.
void Monitor::drop(const Execution& execution) {
  demand_.ledgerBytes -= execution.demand.ledgerBytes;
  if (--executions_ == 0) demand_ = {};
  --execution.primary->pendingExecutions;
  --execution.owner->pendingExecutions;
}

void Monitor::publishPending() {
  ledgerDemand_.store(std::min(demand_.ledgerBytes, demand_.ledgerCeiling), std::memory_order_release);
  if (pending_.load(std::memory_order_relaxed) == executions_) return;
  device_.tallies.setPending(executions_);
  pending_.store(executions_, std::memory_order_release);
}

void Monitor::forget(CheckedCommands& checked) noexcept {
  const std::lock_guard lock(mutex_);
  collect();
  if (checked.pendingExecutions == 0) return;
  for (Lane& lane : lanes_) {
    lane.removeIf([&](const Execution& execution) {
      const bool own = execution.owner == &checked || execution.primary == &checked;
      if (own) device_.tallies.addGap(kGapAbandoned, 1, execution.command().name);
      if (own) drop(execution);
      return own;
    });
  }
  publishPending();
}

void Monitor::visitUnfinished(const std::function<void(std::span<const Execution>)>& visit) {
  const std::lock_guard lock(mutex_);
  collect();
  std::vector<Execution> unfinished;
  for (Lane& lane : lanes_) unfinished.append_range(lane.pending());
  visit(unfinished);
}

void Monitor::collectAtExit() noexcept {
  // The watcher holds the lock only briefly, unless the system has already ended it.
  std::unique_lock lock(mutex_, std::try_to_lock);
  for (int tries = 0; !lock && tries < kIdlePollsBeforeSleep; ++tries) {
    std::this_thread::sleep_for(kWatchInterval);
    std::ignore = lock.try_lock();
  }
  if (!lock) return;
  collect();
  device_.tallies.flush();
  device_.reporter.logUndelivered();
}

void Monitor::stop() noexcept {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  collect();
  lock.unlock();
  wake_.notify_one();
  if (watcher_.joinable()) watcher_.join();
}

/// A program may crash or hang before its next wait, which on a CPU driver is how a bad build ends.
void Monitor::watch() {
  std::unique_lock lock(mutex_);
  for (int idlePolls = 0; !stopping_;) {
    idlePolls = pending_ != 0 ? 0 : idlePolls + 1;
    if (idlePolls < kIdlePollsBeforeSleep) {
      wake_.wait_for(lock, kWatchInterval);
    } else {
      device_.tallies.flush();
      watcherSleeps_ = true;
      wake_.wait(lock);
      idlePolls = 0;
    }
    if (pending_ != 0) collect();
  }
}

}  // namespace clasp::validation
