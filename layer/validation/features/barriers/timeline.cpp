#include "validation/features/barriers/timeline.h"

namespace clasp::validation {

void Timeline::join(Clock& clock, const Clock& other) const {
  for (size_t queue = 0; queue < queueCount_; ++queue) {
    for (size_t stage = 0; stage <= Clock::kAnyStage; ++stage) {
      clock.upTo[queue][stage] = std::max(clock.upTo[queue][stage], other.upTo[queue][stage]);
    }
  }
}

size_t Timeline::beginSubmit(VkQueue handle) {
  auto found = std::ranges::find(handles_, handle);
  if (found == handles_.end()) found = handles_.insert(found, handle);
  const size_t queue = std::min(static_cast<size_t>(found - handles_.begin()), queueCount_ - 1);
  apply(queue, kAllStages, host_);
  return queue;
}

void Timeline::copyBefore(size_t queue, Stage stage, Clock& clock) const {
  std::copy_n(queues_[queue].before[stage].upTo.begin(), queueCount_, clock.upTo.begin());
}

void Timeline::captureInto(Clock& clock, size_t queue, Stages sources) const {
  const auto& before = queues_[queue].before;
  for (size_t other = 0; other < queueCount_; ++other) {
    clock.upTo[other] = {};
    clock.upTo[other][Clock::kAnyStage] = before[0].upTo[other][Clock::kAnyStage];
  }
  for (size_t stage = 0; stage < kStageCount; ++stage) {
    if ((sources & bitOf(stage)) != 0) join(clock, before[stage]);
  }
  for (size_t stage = 0; stage < kCommandStages; ++stage) {
    if ((sources & bitOf(stage)) != 0) clock.upTo[queue][stage] = now_;
  }
  clock.upTo[queue][Clock::kAnyStage] = now_;
}

Clock Timeline::capture(size_t queue, Stages sources) const {
  Clock clock;
  captureInto(clock, queue, sources);
  return clock;
}

void Timeline::apply(size_t queue, Stages destinations, const Clock& clock) {
  for (size_t stage = 0; stage < kStageCount; ++stage) {
    Clock& before = queues_[queue].before[stage];
    if ((destinations & bitOf(stage)) != 0) {
      join(before, clock);
      continue;
    }
    for (size_t other = 0; other < queueCount_; ++other) {
      uint64_t& blind = before.upTo[other][Clock::kAnyStage];
      blind = std::max(blind, clock.upTo[other][Clock::kAnyStage]);
    }
  }
}

void Timeline::barrier(size_t queue, std::span<const Dependency> dependencies) {
  for (size_t i = 0; i < dependencies.size(); ++i) captureInto(captured_[i], queue, dependencies[i].sources);
  for (size_t i = 0; i < dependencies.size(); ++i) apply(queue, dependencies[i].destinations, captured_[i]);
}

void Timeline::setEvent(size_t queue, uint64_t event, Stages sources) { captureInto(stored_[event], queue, sources); }

/// The host may have set the event after seeing any work finish.
void Timeline::waitEvent(size_t queue, uint64_t event, Stages destinations) {
  const auto found = stored_.find(event);
  apply(queue, destinations, found != stored_.end() ? found->second : everything());
}

void Timeline::signalFence(size_t queue, uint64_t fence) { captureInto(stored_[fence], queue, kAllStages); }

Clock Timeline::stored(uint64_t object) const {
  const auto found = stored_.find(object);
  return found != stored_.end() ? found->second : Clock();
}

void Timeline::forget(uint64_t object) {
  stored_.erase(object);
  semaphores_.erase(object);
  for (EarlyWait& wait : earlyWaits) wait.isMet = wait.isMet || wait.semaphore == object;
}

void Timeline::createSemaphore(uint64_t semaphore, bool counts, uint64_t initial) {
  semaphores_[semaphore] = {counts, initial};
}

void Timeline::waitSemaphore(uint64_t semaphore, uint64_t value, Clock& clock) {
  Semaphore& state = semaphores_[semaphore];
  if (state.counts && value <= state.initial) return;
  const auto signal = std::ranges::lower_bound(state.signals, state.counts ? value : 0, {}, &Signal::value);
  // One that Vulkan has not signalled comes from outside, or from a later submit.
  join(clock, signal != state.signals.end() ? signal->clock : everything());
  if (!state.counts) {
    state.signals.clear();
  } else if (signal == state.signals.end()) {
    earlyWaits.push_back({semaphore, value, false});
    for (size_t queue = 0; queue < queueCount_; ++queue) clock.upTo[queue].fill(Clock::kFuture);
  }
}

void Timeline::signalSemaphore(uint64_t semaphore, uint64_t value, const Clock& clock) {
  // A wait for a value that is older than these gets the oldest one's order, which is no less.
  constexpr size_t kKeptSignals = 16;
  Semaphore& state = semaphores_[semaphore];
  std::vector<Signal>& signals = state.signals;
  if (!state.counts) signals.clear();
  signals.reserve(state.counts ? kKeptSignals + 1 : 1);
  signals.insert(std::ranges::upper_bound(signals, value, {}, &Signal::value), {value, clock});
  if (signals.size() > kKeptSignals) {
    join(signals[1].clock, signals[0].clock);
    signals.erase(signals.begin());
  }
  // A higher value that is itself behind an early wait may be signalled only after a lower one that is still to come.
  const bool isBlocked =
      std::ranges::any_of(clock.upTo, [](const auto& stages) { return stages[Clock::kAnyStage] == Clock::kFuture; });
  for (EarlyWait& wait : earlyWaits) {
    wait.isMet = wait.isMet || (wait.semaphore == semaphore && (isBlocked ? wait.value == value : wait.value <= value));
  }
}

void Timeline::hostWaitsForSemaphore(uint64_t semaphore, uint64_t value) {
  const Semaphore& state = semaphores_[semaphore];
  if (value <= state.initial) return;
  // The counter has passed every value up to this one.
  for (const Signal& signal : state.signals) {
    hostWaits(signal.clock);
    if (signal.value >= value) return;
  }
  hostWaits(everything());
}

void Timeline::hostWaitsForQueue(VkQueue handle) { hostWaits(capture(beginSubmit(handle), kAllStages)); }

Clock Timeline::everything() const {
  Clock clock;
  for (size_t queue = 0; queue < queueCount_; ++queue) clock.upTo[queue].fill(now_);
  return clock;
}

void Timeline::settle(Clock& clock) const {
  for (auto& stages : std::span(clock.upTo).first(queueCount_)) std::ranges::replace(stages, Clock::kFuture, now_);
}

void Timeline::settle() {
  earlyWaits.clear();
  settle(host_);
  for (Queue& queue : std::span(queues_).first(queueCount_)) {
    for (Clock& clock : queue.before) settle(clock);
  }
  for (auto& [object, clock] : stored_) settle(clock);
  for (auto& [handle, semaphore] : semaphores_) {
    for (Signal& signal : semaphore.signals) settle(signal.clock);
  }
}

}  // namespace clasp::validation
