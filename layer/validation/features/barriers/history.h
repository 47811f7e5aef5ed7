#pragma once

#include <memory>

#include "validation/engine/checked_commands.h"
#include "validation/engine/extents.h"
#include "validation/features/barriers/timeline.h"

namespace clasp::validation {

struct Access {
  Extent extent;
  bool writes;
  /// Null if the device has reported it, as the next three say.
  const char* member = nullptr;
  uint32_t what = 0;
  uint32_t record = kNoRecord;
  /// As in Touch.
  uint32_t other = 0;
  /// If set, the address is still an offset into it. Most transfers never need more.
  VkBuffer buffer = VK_NULL_HANDLE;
};

/// One submitted command.
struct Node {
  enum Role : uint8_t {
    /// Of either extension.
    kBuild,
    /// A transfer, a KHR build, or the check of a TLAS build or a trace.
    kOther,
    kTrace,
    /// A dispatch that is watched for writes.
    kShaderProbe,
    /// Its footprint is what the build before it has overwritten of what traces read.
    kTraceProbe,
  };

  bool follows(const Node& earlier, size_t column) const { return earlier.order <= after.upTo[earlier.queue][column]; }
  bool isOrderedWith(const Node& other) const { return follows(other, other.stage) || other.follows(*this, stage); }

  uint64_t order;
  /// How many checked commands had been submitted before it.
  uint64_t checksBefore;
  uint64_t submit;
  uint64_t shader;
  /// The order of the latest TLAS build before it.
  uint64_t topLevelBuild;
  size_t queue;
  Stage stage;
  Role role;
  /// Its accesses are final, and sorted once they have been compared.
  bool isReady;
  bool isSorted;
  /// Its footprint is a selection.
  bool isPartial;
  /// Its watch had room for all that it should.
  bool watchedAll;
  /// The edition of the standing ranges that its watch had.
  uint64_t standingSeen;
  const char* name;
  const char* noun;
  /// Of the build, and of the checked command.
  uint32_t number;
  uint32_t command;
  uint32_t serial;
  uint32_t messages;
  std::array<char, 64> label;
  std::vector<Access> accesses;
  /// While its submit is under way.
  Watch* watch;
  std::vector<Use> declared;
  /// The shaders of the dispatches that are not ordered before it.
  std::vector<uint64_t> suspects;
  Clock after;
};

/// The commands that a later one might not be ordered with.
class History {
 public:
  /// Its caller fills in what the arguments do not give.
  Node& add(Timeline& timeline, size_t queue, Stage stage, Node::Role role);
  /// Drops what the host has waited for, and the oldest of too many.
  void trim(const Timeline& timeline, std::span<Node* const> awaited);

  /// Visits the nearest nodes that are not ordered with `node`, at the given stages. False if there were more.
  template <typename Visit>
  bool visitUnordered(const Node& node, size_t queues, Stages stages, Visit visit) {
    bool whole = true;
    for (size_t queue = 0; queue < queues; ++queue) {
      for (size_t stage = 0; stage < kCommandStages; ++stage) {
        if ((stages & bitOf(stage)) == 0) continue;
        const Row& row = rows_[queue][stage];
        const uint64_t ordered = node.after.upTo[queue][stage];
        const auto nodes = std::span(row.nodes).subspan(row.dropped);
        const auto orderOf = [](const auto& each) { return each->order; };
        const auto first = std::ranges::upper_bound(nodes, ordered, {}, orderOf);
        const auto middle = std::max(first, std::ranges::lower_bound(nodes, node.order, {}, orderOf));
        const auto last = std::partition_point(middle, nodes.end(), [&](const auto& later) {
          return later.get() == &node || !later->follows(node, node.stage);
        });
        const ptrdiff_t reach = reachAt(stage);
        whole = whole && row.lostUpTo <= ordered && middle - first <= reach && last - middle <= reach;
        const auto end = middle + std::min(last - middle, reach);
        for (auto each = middle - std::min(middle - first, reach); each != end; ++each) {
          if (each->get() != &node && !node.isOrderedWith(**each)) visit(**each);
        }
      }
    }
    return whole;
  }

  template <typename Visit>
  void visitAll(Visit visit) {
    for (auto& rows : rows_) {
      for (const Row& row : rows) {
        for (const auto& node : std::span(row.nodes).subspan(row.dropped)) visit(*node);
      }
    }
  }

 private:
  struct Row {
    std::vector<std::unique_ptr<Node>> nodes;
    size_t dropped = 0;
    /// The order of the latest node that was dropped before the host had waited for it.
    uint64_t lostUpTo = 0;
  };

  /// A transfer has few ranges, and so is quicker to compare.
  static ptrdiff_t reachAt(size_t stage) { return stage == kTransferStage ? 4096 : 256; }

  std::array<std::array<Row, kCommandStages>, kMostQueues> rows_;
  std::vector<std::unique_ptr<Node>> spare_;
};

}  // namespace clasp::validation
