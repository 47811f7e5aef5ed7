#include "validation/device/monitor.h"

#include <algorithm>

#include "validation/state/validated_device.h"

namespace clasp::validation {
namespace {

constexpr auto kWatchInterval = std::chrono::milliseconds(2);
/// The watcher keeps polling this many times after the last work, so that a running program's submits never wake it.
constexpr int kIdlePollsBeforeSleep = 100;
/// Only an invalid program can make command buffers execute each other in a circle.
constexpr int kDeepestNesting = 16;

Finding toFinding(const DeviceFinding& found) {
  Finding finding = {found.fault & ~kBuildDropped, std::to_array(found.values)};
  finding.more = found.more;
  if (found.record != kNoRecord) finding.record = {found.record, found.recordAddress};
  if (found.record != kNoRecord && found.clusterId != kNoRecord) finding.record->clusterId = found.clusterId;
  return finding;
}

}  // namespace

Monitor::Monitor(ValidatedDevice& device) : device_(device), findings_(device.gpu->memory) {}

size_t Monitor::expect(VkQueue queue, ValidatedCommandBuffer& primary) noexcept {
  const std::lock_guard lock(mutex_);
  // An earlier run of this command buffer that has finished must not look like a concurrent one.
  if (primary.pendingExecutions != 0) collect();
  size_t added = 0;
  if (!attempt([&] { enqueue(laneOf(queue), primary, primary, 0, 0, added); })) {
    device_.tallies.addGap(kGapFailure, 1, "vkQueueSubmit");
  }
  // Without the thread, findings still arrive at the program's waits.
  if (!watcher_.joinable() && !stopping_) attempt([&] { watcher_ = std::thread(&Monitor::watch, this); });
  if (std::exchange(watcherSleeps_, false)) wake_.notify_one();
  return added;
}

Monitor::Lane& Monitor::laneOf(VkQueue queue) {
  const auto found = std::find_if(lanes_.begin(), lanes_.end(), [&](const Lane& lane) { return lane.queue == queue; });
  return found != lanes_.end() ? *found : lanes_.emplace_back(Lane{queue});
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by kDeepestNesting.
void Monitor::enqueue(Lane& lane, ValidatedCommandBuffer& buffer, ValidatedCommandBuffer& primary,
                      Labels::Mark primaryLabels, int depth, size_t& added) {
  noteQueue(buffer, lane.queue);
  for (const ValidatedCommandBuffer::Step& step : buffer.steps) {
    if (step.secondary != VK_NULL_HANDLE) {
      ValidatedCommandBuffer* secondary = ValidatedCommandBuffer::find(step.secondary);
      if (secondary == nullptr || depth == kDeepestNesting) continue;
      enqueue(lane, *secondary, primary, depth == 0 ? step.labels : primaryLabels, depth + 1, added);
      continue;
    }
    CheckedCommand& command = buffer.commands[step.command];
    const Execution& execution = lane.executions.emplace_back(
        Execution{&buffer, &primary, primaryLabels, step.command, command.submissions + 1});
    if (command.submissions++ == 0 && command.operation.op < kOpTopLevel) {
      history.add(command.build, command.operation.op, execution.innermostLabel());
    }
    ++buffer.pendingExecutions;
    ++primary.pendingExecutions;
    ++pending_;
    ++added;
  }
}

/// A recording has one scratch memory, which executions on two queues could use at the same time.
void Monitor::noteQueue(ValidatedCommandBuffer& buffer, VkQueue queue) {
  const bool contended = buffer.pendingExecutions != 0 && (buffer.contended || buffer.lastQueue != queue);
  buffer.lastQueue = queue;
  if (contended != std::exchange(buffer.contended, contended)) {
    for (const CheckedCommand& command : buffer.commands) {
      std::atomic_ref(command.arguments->contended).store(contended ? 1 : 0);
    }
  }
  if (!contended || buffer.commands.empty()) return;
  device_.checks->degradeLedger(kLedgerLost);
  device_.tallies.addGap(kGapConcurrent, buffer.commands.size(), "vkQueueSubmit");
}

void Monitor::cancel(VkQueue queue, size_t count) noexcept {
  const std::lock_guard lock(mutex_);
  for (Lane& lane : lanes_) {
    for (; lane.queue == queue && count != 0 && !lane.pending().empty(); --count) {
      --lane.executions.back().command().submissions;
      drop(lane.executions.back());
      lane.executions.pop_back();
    }
  }
}

void Monitor::poll() noexcept {
  if (pending_ == 0) return;
  const std::lock_guard lock(mutex_);
  collect();
}

void Monitor::collect() noexcept {
  if (std::exchange(collecting_, true)) return;
  const auto readFindings = [&] {
    findings_.read([&](const DeviceFinding& found) {
      if (!attempt([&] { deliver(found); })) device_.reporter.noteLostFinding();
    });
  };
  readFindings();
  for (Lane& lane : lanes_) {
    while (!lane.pending().empty() && lane.pending().front().hasReached(&Progress::finished)) {
      // Its last findings may have arrived since the ring was read, and they need it to be pending.
      readFindings();
      count(lane.pending().front());
      drop(lane.executions[lane.finished++]);
    }
    if (2 * lane.finished >= lane.executions.size()) {
      lane.executions.erase(lane.executions.begin(), lane.executions.begin() + static_cast<ptrdiff_t>(lane.finished));
      lane.finished = 0;
    }
  }
  collecting_ = false;
}

void Monitor::deliver(const DeviceFinding& found) {
  Site site = device_.siteOf("vkCmdBuildClusterAccelerationStructureIndirectNV");
  for (Lane& lane : lanes_) {
    const auto pending = lane.pending();
    const auto match = std::find_if(pending.begin(), pending.end(), [&](const Execution& execution) {
      return execution.command().build == found.build;
    });
    if (match == pending.end()) continue;
    site = match->site();
    break;
  }
  if ((found.fault & kBuildDropped) != 0) site.consequence = "The build was dropped.";
  const Finding finding = toFinding(found);
  device_.reporter.report({&finding, 1}, site);
}

void Monitor::count(const Execution& execution) {
  CheckedCommand& command = execution.command();
  const auto news = [](uint32_t& sum, uint32_t& counted) {
    const uint32_t now = loadFromDevice(sum);
    return now - std::exchange(counted, now);
  };
  Progress& progress = *command.progress;
  const uint32_t findings = news(progress.findings, command.counted.findings);
  for (uint32_t gap = 0; gap < kDeviceGapCount; ++gap) {
    if (const uint32_t count = news(progress.gaps[gap], command.counted.gaps[gap])) {
      device_.tallies.addGap(gap, count, command.name);
    }
  }
  if (command.operation.op >= kOpTopLevel) return;
  device_.tallies.add(&Tally::records, news(progress.records, command.counted.records));
  device_.tallies.add(&Tally::buildsExecuted);
  recent_.add(execution, findings);
}

/// The counts go last: once they reach 0, another thread may reset the command buffers without the lock.
void Monitor::drop(const Execution& execution) {
  --execution.primary->pendingExecutions;
  --execution.owner->pendingExecutions;
  --pending_;
}

void Monitor::forget(ValidatedCommandBuffer& buffer) noexcept {
  const std::lock_guard lock(mutex_);
  collect();
  if (buffer.pendingExecutions == 0) return;
  for (Lane& lane : lanes_) {
    const auto dropIfItsOwn = [&](const Execution& execution) {
      const bool own = execution.owner == &buffer || execution.primary == &buffer;
      if (own) drop(execution);
      return own;
    };
    const auto first = lane.executions.begin() + static_cast<ptrdiff_t>(lane.finished);
    lane.executions.erase(std::remove_if(first, lane.executions.end(), dropIfItsOwn), lane.executions.end());
  }
}

void Monitor::reportLoss(const char* command) noexcept {
  const std::lock_guard lock(mutex_);
  collect();
  if (std::exchange(lossReported_, true)) return;
  device_.tallies.flush();
  const bool reported = attempt([&] {
    std::vector<Execution> unfinished;
    for (Lane& lane : lanes_) unfinished.insert(unfinished.end(), lane.pending().begin(), lane.pending().end());
    const Finding finding = {kFaultDeviceLost, {}, describeLoss(device_, recent_, unfinished)};
    device_.reporter.report({&finding, 1}, device_.siteOf(command));
  });
  if (!reported) device_.reporter.noteLostFinding();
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
