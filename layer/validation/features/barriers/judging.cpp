// RaceFinder: from nodes and their footprints to findings.
#include <bit>
#include <ranges>

#include "validation/features/barriers/protocol.h"
#include "validation/features/barriers/race_finder.h"

namespace clasp::validation {
namespace {

/// Only pairs with a build of either extension in them are this layer's business, and a shader only if it comes first.
bool mayRace(const Node& one, const Node& other) {
  const auto isPartner = [](const Node& build, const Node& partner) {
    if (partner.role == Node::kShaderProbe) return build.role == Node::kBuild && partner.order < build.order;
    return build.role == Node::kBuild && (partner.role == Node::kBuild || partner.role == Node::kOther);
  };
  return isPartner(one, other) || isPartner(other, one);
}

Stages partnersOf(const Node& node) { return node.role == Node::kBuild ? kAllStages : bitOf(kBuildStage); }

Use useOf(const Access& access) { return {access.extent.address, access.extent.bytes, access.writes}; }

}  // namespace

void RaceFinder::endSubmit() {
  for (Node* node : submitted_) {
    if (node->watch == nullptr) continue;
    node->role == Node::kShaderProbe ? writeProbeWatch(*node) : writeWatch(*node);
    node->watch = nullptr;
  }
  for (Node* node : submitted_) {
    if (node->isReady && node->role == Node::kOther) judge(*node);
  }
}

void RaceFinder::writeWatch(Node& node) {
  // The device counts the checks of all queues together, in an order that the host cannot know.
  const uint64_t slack = timeline.queuesInUse() > 1 ? 64 : 0;
  uint64_t horizon = 0;
  watchList_.clear();
  const Stages stages = node.role == Node::kTraceProbe ? kShaderStages : partnersOf(node);
  history_.visitUnordered(node, timeline.queueCount(), stages, [&](Node& other) {
    if (node.role == Node::kTraceProbe) {
      if (other.role == Node::kTrace && other.order < node.order && other.order > node.topLevelBuild) horizon = 1;
      return;
    }
    if (!mayRace(node, other)) return;
    if (other.order < node.order && (!other.isReady || other.serial != 0)) {
      horizon = std::max(horizon, node.checksBefore - other.checksBefore + slack);
    }
    if (other.isReady) prepareAccesses(device_, other);
    for (const Access& access : other.accesses) watchList_.add(useOf(access));
    if (other.isReady) return;
    for (const Use& use : other.declared) watchList_.add(use);
  });
  if (node.role == Node::kBuild) {
    for (const Standing& each : standing_) watchList_.add(each.use);
  }
  node.standingSeen = standingEdition_;
  node.watch->horizon = static_cast<uint32_t>(std::min<uint64_t>(horizon, INT32_MAX));
  node.watchedAll = watchList_.writeTo(*node.watch);
}

void RaceFinder::writeProbeWatch(Node& node) {
  watchList_.clear();
  history_.visitUnordered(node, timeline.queueCount(), bitOf(kBuildStage), [&](const Node& build) {
    if (!mayRace(node, build)) return;
    for (const Use& use : build.declared) {
      if (!use.writes) watchList_.add({use.address, use.bytes, true});
    }
  });
  for (const Use& use : suspects.rangesOf(node.shader)) watchList_.add({use.address, use.bytes, true});
  node.watch->horizon = 0;
  watchList_.writeExactlyTo(*node.watch, kMostProbedRanges);
}

void RaceFinder::finish(const Execution& execution) {
  const CheckedCommand& command = execution.command();
  if (command.footprint == nullptr) return;
  for (size_t queue = 0; queue < timeline.queueCount(); ++queue) {
    std::vector<Node*>& awaited = awaited_[queue];
    const auto rest = std::span(awaited).subspan(arrived_[queue]);
    const auto found = std::ranges::find(rest, command.number, &Node::command);
    if (found == rest.end()) continue;
    Node& node = **found;
    // Those before it on its queue will never be heard of.
    for (Node* earlier : rest.first(static_cast<size_t>(found - rest.begin()) + 1)) {
      earlier->isReady = true;
      ++arrived_[queue];
    }
    if (2 * arrived_[queue] >= awaited.size()) {
      awaited.erase(awaited.begin(), awaited.begin() + static_cast<ptrdiff_t>(std::exchange(arrived_[queue], 0)));
    }
    readFootprint(node, execution);
    return node.role == Node::kTraceProbe ? judgeTraceProbe(node) : judge(node);
  }
}

void RaceFinder::readFootprint(Node& node, const Execution& execution) {
  const CheckedCommand& command = execution.command();
  const uint32_t stamp = mix32(command.number, execution.number);
  const Touch head = command.footprint[0];
  // The next execution of the same command may have begun to overwrite it.
  if (head.seal != sealOf(head, stamp)) {
    node.isPartial = true;
    node.watchedAll = false;
    return;
  }
  node.serial = head.other;
  node.isPartial = head.what != 0;
  for (uint64_t slots = head.address; slots != 0; slots &= slots - 1) {
    const Touch touch = command.footprint[std::countr_zero(slots)];
    if (touch.seal != sealOf(touch, stamp)) {
      node.isPartial = true;
      node.watchedAll = false;
      continue;
    }
    const uint32_t element = strideIn(touch.bytes) > elementIn(touch.bytes) ? elementIn(touch.bytes) : 0;
    node.accesses.push_back({.extent = {touch.address, roomOf(touch.bytes), strideIn(touch.bytes), element},
                             .writes = (touch.what & kTouchWrites) != 0,
                             .what = touch.what,
                             .record = touch.record,
                             .other = touch.other});
  }
  node.isSorted = false;
  for (const uint64_t shader : node.suspects) {
    // Operands last, so that they are the last to be forgotten.
    for (const Access& access : node.accesses | std::views::reverse) {
      if (!access.writes && access.other == 0) suspects.remember(shader, useOf(access));
    }
  }
}

/// A build can only have looked for what was submitted with or before it. So later ranges are kept for the builds to
/// come, which makes the next frame's comparison whole.
bool RaceFinder::wasWatched(const Node& build, Node& later) {
  constexpr size_t kMostStanding = 24;
  bool watched = true;
  for (const Access& access : later.accesses) {
    const auto covers = [&](const Standing& each) {
      return each.use.address <= access.extent.address && (each.use.writes || !access.writes) &&
             access.extent.address + access.extent.bytes <= each.use.address + each.use.bytes;
    };
    const auto found = std::ranges::find_if(standing_, covers);
    watched = watched && found != standing_.end() && found->edition <= build.standingSeen;
    if (found != standing_.end()) continue;
    standing_.reserve(kMostStanding);
    if (standing_.size() == kMostStanding) standing_.erase(standing_.begin());
    standing_.push_back({useOf(access), ++standingEdition_});
  }
  return watched;
}

void RaceFinder::judge(Node& node) {
  bool whole = true;
  const bool sawAll = history_.visitUnordered(node, timeline.queueCount(), partnersOf(node), [&](Node& other) {
    if (!other.isReady || !mayRace(node, other)) return;
    const std::optional<Clash> clash = findClash(device_, node, other);
    Node& earlier = node.order < other.order ? node : other;
    Node& later = node.order < other.order ? other : node;
    if (!clash) {
      for (const Node* each : {&earlier, &later}) whole = whole && (!each->isPartial || each->watchedAll);
      if (earlier.role == Node::kBuild && earlier.isPartial && earlier.submit != later.submit && later.serial == 0) {
        whole = wasWatched(earlier, later) && whole;
      }
      return;
    }
    // Another queue could have made the change while the dispatch ran, but hardly twice.
    const uint32_t needed = timeline.queuesInUse() > 1 ? 2 : 1;
    if (earlier.role != Node::kShaderProbe || suspects.convict(earlier.shader, earlier.submit) >= needed) {
      reportClash(device_, *clash);
    }
  });
  if (!whole || !sawAll) noteGap(kGapOrder);
}

void RaceFinder::judgeTraceProbe(Node& probe) {
  if (probe.accesses.empty()) return;
  Node* latest = nullptr;
  history_.visitUnordered(probe, timeline.queueCount(), kShaderStages, [&](Node& trace) {
    if (trace.role == Node::kTrace && trace.order < probe.order && trace.order > probe.topLevelBuild) latest = &trace;
  });
  const Access& spoilt = probe.accesses.front();
  if (latest != nullptr) reportClash(device_, {probe, &spoilt, *latest, nullptr, spoilt.extent.address, 0});
}

}  // namespace clasp::validation
