#include "validation/features/barriers/history.h"

namespace clasp::validation {

Node& History::add(Timeline& timeline, size_t queue, Stage stage, Node::Role role) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Node>());
  Node& node = *rows_[queue][stage].nodes.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  timeline.copyBefore(queue, stage, node.after);
  node.order = timeline.next();
  node.queue = queue;
  node.stage = stage;
  node.role = role;
  node.isReady = true;
  node.isSorted = node.isPartial = false;
  node.noun = nullptr;
  node.watch = nullptr;
  node.number = node.serial = node.messages = 0;
  node.accesses.clear();
  node.declared.clear();
  node.suspects.clear();
  return node;
}

void History::trim(const Timeline& timeline, std::span<Node* const> awaited) {
  constexpr size_t kMostSpare = 1024;
  for (size_t queue = 0; queue < timeline.queueCount(); ++queue) {
    for (size_t stage = 0; stage < kCommandStages; ++stage) {
      Row& row = rows_[queue][stage];
      if (row.nodes.empty()) continue;
      // What a running command is not ordered with stays until its footprint arrives.
      uint64_t needless = timeline.host().upTo[queue][stage];
      for (const Node* node : awaited) needless = std::min(needless, node->after.upTo[queue][stage]);
      const size_t most = 2 * static_cast<size_t>(reachAt(stage));
      for (; row.dropped < row.nodes.size() && row.nodes[row.dropped]->isReady; ++row.dropped) {
        std::unique_ptr<Node>& oldest = row.nodes[row.dropped];
        if (oldest->order > needless && row.nodes.size() - row.dropped <= most) break;
        const uint64_t order = oldest->order;
        if (spare_.size() < kMostSpare) spare_.push_back(std::move(oldest));
        if (order > needless) row.lostUpTo = order;
      }
      if (2 * row.dropped < row.nodes.size()) continue;
      row.nodes.erase(row.nodes.begin(), row.nodes.begin() + static_cast<ptrdiff_t>(std::exchange(row.dropped, 0)));
    }
  }
}

}  // namespace clasp::validation
