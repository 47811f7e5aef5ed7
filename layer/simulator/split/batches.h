// Turns the program's batches into operations for the backlog.
#pragma once

#include "simulator/split/backlog.h"

namespace clasp::simulator {

/// Has an entry for each timeline semaphore.
using Timelines = HandleMap<bool>;

bool isSplit(const VkSubmitInfo& batch);
bool isSplit(const VkSubmitInfo2& batch);
inline bool isSplit(const VkBindSparseInfo& /*batch*/) { return false; }

/// Fills in the operation, whose `fence` must be set, with a copy of the batch.
void describe(QueueOperation& operation, const VkSubmitInfo& batch, const Timelines& timelines);
void describe(QueueOperation& operation, const VkSubmitInfo2& batch, const Timelines& timelines);
void describe(QueueOperation& operation, const VkBindSparseInfo& batch, const Timelines& timelines);

}  // namespace clasp::simulator
