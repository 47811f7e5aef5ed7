#pragma once

#include "validation/engine/execution.h"
#include "validation/features/barriers/hazards.h"
#include "validation/features/barriers/suspects.h"
#include "validation/features/barriers/trail.h"
#include "validation/features/barriers/watches.h"

namespace clasp::validation {

/// Replays submitted command buffers on the timeline, and holds each build against the commands that it is not ordered
/// with. Calls must not overlap.
class RaceFinder {
 public:
  RaceFinder(ValidatedDevice& device, size_t queues) : timeline(queues), device_(device) {}

  /// Returns the queue's index.
  size_t beginSubmit(VkQueue handle);
  void replay(size_t queue, const CommandBuffer& buffer, std::string_view outerLabel = "", int depth = 0);
  /// Tells the submit's checks what to look out for, and judges its transfers.
  void endSubmit();
  /// For when a submit has failed, or something could not be followed: nothing so far can race with what comes later.
  void startAfresh() noexcept;
  void finish(const Execution& execution);

  Timeline timeline;
  Suspects suspects;

 private:
  struct Dispatch {
    uint64_t shader;
    uint64_t order;
    /// It has no probe, and recording more will not give it one.
    bool isUnwatchable;
  };

  /// A range of a transfer that came in a later submit than a build that it is not ordered with.
  struct Standing {
    Use use;
    uint64_t edition;
  };

  Node& add(size_t queue, Stage stage, Node::Role role, const char* name, std::string_view label);
  void addChecked(size_t queue, const CheckedCommand& command, uint64_t shader, std::string_view label);
  void noteDispatch(size_t queue, const Dispatch& dispatch);
  void accuseDispatches(Node& build);
  void settleEarlyWaits();

  void writeWatch(Node& node);
  void writeProbeWatch(Node& node);
  void readFootprint(Node& node, const Execution& execution);
  void judge(Node& node);
  void judgeTraceProbe(Node& probe);
  bool wasWatched(const Node& build, Node& later);
  void noteGap(uint32_t gap);

  ValidatedDevice& device_;
  History history_;
  uint64_t submits_ = 0;
  uint64_t checks_ = 0;
  uint64_t lastTopLevelBuild_ = 0;
  /// Those of the submit that is under way.
  std::vector<Node*> submitted_;
  /// For each queue, those whose footprints have not arrived, oldest first.
  std::array<std::vector<Node*>, kMostQueues> awaited_;
  std::array<size_t, kMostQueues> arrived_{};
  /// For each queue, the latest dispatch of each recent shader, oldest first.
  std::array<std::vector<Dispatch>, kMostQueues> dispatches_;
  std::vector<Standing> standing_;
  uint64_t standingEdition_ = 0;
  WatchList watchList_;
};

}  // namespace clasp::validation
