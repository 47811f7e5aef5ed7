// RaceFinder: from the trails of a submit to nodes.
#include <bit>
#include <ranges>

#include "validation/features/barriers/race_finder.h"

namespace clasp::validation {
namespace {

Stage stageOf(Stages stages) { return static_cast<Stage>(std::countr_zero(stages)); }

}  // namespace

void RaceFinder::noteGap(uint32_t gap) { device_.tallies.addGap(gap, 1, "vkQueueSubmit"); }

size_t RaceFinder::beginSubmit(VkQueue handle) {
  ++submits_;
  submitted_.clear();
  settleEarlyWaits();
  std::array<Node*, kMostQueues> oldest;
  size_t count = 0;
  for (size_t queue = 0; queue < timeline.queueCount(); ++queue) {
    if (arrived_[queue] < awaited_[queue].size()) oldest[count++] = awaited_[queue][arrived_[queue]];
  }
  history_.trim(timeline, std::span(oldest).first(count));
  return timeline.beginSubmit(handle);
}

void RaceFinder::settleEarlyWaits() {
  if (timeline.earlyWaits.empty()) return;
  noteGap(kGapOrder);
  for (const Timeline::EarlyWait& wait : timeline.earlyWaits) {
    // Another API may be the one that signals.
    uint64_t value = 0;
    if (!wait.isMet)
      device_.vk.GetSemaphoreCounterValue(device_.handle, std::bit_cast<VkSemaphore>(wait.semaphore), &value);
    if (!wait.isMet && value < wait.value) return;
  }
  timeline.settle();
  history_.visitAll([&](Node& node) { timeline.settle(node.after); });
}

void RaceFinder::startAfresh() noexcept {
  timeline.hostWaits(timeline.everything());
  for (Node* node : submitted_) {
    node->accesses.clear();
    // A watch is left as it was, which is harmless, and the footprint that may follow is compared with nothing.
    node->role = Node::kOther;
    node->after = timeline.everything();
  }
  submitted_.clear();
}

Node& RaceFinder::add(size_t queue, Stage stage, Node::Role role, const char* name, std::string_view label) {
  submitted_.reserve(submitted_.size() < submitted_.capacity() ? 0 : 2 * submitted_.size() + 1);
  Node& node = history_.add(timeline, queue, stage, role);
  submitted_.push_back(&node);
  node.submit = submits_;
  node.checksBefore = checks_;
  node.name = name;
  node.label[label.copy(node.label.data(), node.label.size() - 1)] = '\0';
  return node;
}

void RaceFinder::addChecked(size_t queue, const CheckedCommand& command, uint64_t shader, std::string_view label) {
  ++checks_;
  if (command.stages == 0) return;
  const Node::Role role = command.isBuild()      ? Node::kBuild
                          : command.probesTraces ? Node::kTraceProbe
                          : shader != 0          ? Node::kShaderProbe
                                                 : Node::kOther;
  // A trace probe speaks for the build before it.
  const Node* build = role == Node::kTraceProbe && !submitted_.empty() ? submitted_.back() : nullptr;
  Node& node = add(queue, stageOf(classify(command.stages)), role, command.name, label);
  awaited_[queue].push_back(&node);
  node.isReady = false;
  node.watch = command.watch;
  node.shader = shader;
  node.topLevelBuild = lastTopLevelBuild_;
  node.command = command.number;
  node.number = build != nullptr ? build->number : command.number;
  node.noun = build != nullptr ? build->noun : command.noun;
  if (command.kind->listMemory != nullptr) command.kind->listMemory(command, node.declared);
  if (role == Node::kBuild) accuseDispatches(node);
  if (role == Node::kShaderProbe) suspects.noteProbe(shader, submits_);
  if (role == Node::kOther && node.stage == kBuildStage) lastTopLevelBuild_ = node.order;
}

void RaceFinder::noteDispatch(size_t queue, const Dispatch& dispatch) {
  constexpr size_t kMostShaders = 64;
  std::vector<Dispatch>& recent = dispatches_[queue];
  recent.reserve(kMostShaders);
  const auto same = std::ranges::find(recent, dispatch.shader, &Dispatch::shader);
  if (same != recent.end() || recent.size() == kMostShaders) recent.erase(same != recent.end() ? same : recent.begin());
  recent.push_back(dispatch);
}

void RaceFinder::accuseDispatches(Node& build) {
  for (size_t queue = 0; queue < timeline.queueCount(); ++queue) {
    for (const Dispatch& dispatch : dispatches_[queue] | std::views::reverse) {
      if (dispatch.order <= build.after.upTo[queue][kComputeStage]) break;
      build.suspects.push_back(dispatch.shader);
      if (suspects.accuse(dispatch.shader, submits_) && dispatch.isUnwatchable) noteGap(kGapShaderWrites);
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by kDeepestNesting.
void RaceFinder::replay(size_t queue, const CommandBuffer& buffer, std::string_view outerLabel, int depth) {
  constexpr int kDeepestNesting = 16;
  auto& trail = buffer.part<Trail>();
  if (!trail.isWhole) throw std::bad_alloc();
  const bool isRepeated = std::exchange(trail.wasSubmitted, true);
  const auto labelOf = [&](const Step& step) {
    return step.labels != 0 ? buffer.labels.innermost(step.labels) : outerLabel;
  };
  for (size_t i = 0; i < trail.steps.size(); ++i) {
    const Step& step = trail.steps[i];
    switch (step.kind) {
      case Step::kBarrier:
      case Step::kAlso: {
        std::array<Dependency, kStageCount> together;
        size_t count = 0;
        together[count++] = step.stages;
        while (i + 1 < trail.steps.size() && trail.steps[i + 1].kind == Step::kAlso && count < together.size()) {
          together[count++] = trail.steps[++i].stages;
        }
        timeline.barrier(queue, std::span(together).first(count));
        break;
      }
      case Step::kSetEvent: timeline.setEvent(queue, step.handle, step.stages.sources); break;
      case Step::kResetEvent: timeline.forget(step.handle); break;
      case Step::kWaitEvent: timeline.waitEvent(queue, step.handle, step.stages.destinations); break;
      case Step::kSecondary:
        if (const CommandBuffer* secondary =
                CommandBuffer::find(std::bit_cast<VkCommandBuffer>(static_cast<uintptr_t>(step.handle)));
            secondary != nullptr && depth < kDeepestNesting) {
          replay(queue, *secondary, labelOf(step), depth + 1);
        }
        break;
      case Step::kCommand: add(queue, stageOf(step.stages.sources), Node::kOther, step.name, labelOf(step)); break;
      case Step::kRange:
        submitted_.back()->accesses.push_back(
            {.extent = {step.start, roomOf(step.bytes), strideIn(step.bytes), elementIn(step.bytes)},
             .writes = step.writes,
             .member = step.name,
             .buffer = std::bit_cast<VkBuffer>(step.handle)});
        break;
      case Step::kChecked:
        addChecked(queue, buffer.part<CheckedCommands>().commands[step.start], step.handle, labelOf(step));
        break;
      case Step::kTrace: add(queue, stageOf(step.stages.sources), Node::kTrace, step.name, labelOf(step)); break;
      case Step::kDispatch:
        noteDispatch(queue, {step.handle, timeline.next(),
                             step.start == 0 && (isRepeated || trail.probes > Trail::kMostProbes)});
        break;
    }
  }
}

}  // namespace clasp::validation
