#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "validation/device/build_history.h"
#include "validation/device/execution.h"
#include "validation/device/loss_report.h"
#include "vk/submissions.h"

namespace clasp::validation {

/// Follows submitted checks and delivers their findings. It only reads mapped memory: it adds no submit and no wait.
class Monitor {
 public:
  explicit Monitor(ValidatedDevice& device);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor() { stop(); }

  VkDeviceAddress ringAddress() const { return findings_.address(); }

  /// Call before the submit, whose findings may arrive at once. Returns a count for cancel().
  template <typename Batch>
  size_t expect(VkQueue queue, std::span<const Batch> batches) noexcept {
    size_t added = 0;
    for (const Batch& batch : batches) {
      for (uint32_t i = 0; i < commandBufferCount(batch); ++i) {
        ValidatedCommandBuffer* buffer = ValidatedCommandBuffer::find(commandBufferAt(batch, i));
        if (buffer != nullptr && !buffer->steps.empty()) added += expect(queue, *buffer);
      }
    }
    return added;
  }
  /// The submit failed, so the last `count` executions will not run.
  void cancel(VkQueue queue, size_t count) noexcept;

  /// Delivers every finding that the device has made so far.
  void poll() noexcept;
  /// The command buffer's recording is about to go.
  void forget(ValidatedCommandBuffer& buffer) noexcept;
  void reportLoss(const char* command) noexcept;
  void stop() noexcept;

  BuildHistory history;

 private:
  /// A queue finishes its checks in order, so only the first unfinished one is ever looked at.
  struct Lane {
    VkQueue queue;
    std::vector<Execution> executions;
    size_t finished = 0;
    std::span<Execution> pending() { return std::span(executions).subspan(finished); }
  };

  size_t expect(VkQueue queue, ValidatedCommandBuffer& primary) noexcept;
  Lane& laneOf(VkQueue queue);
  void enqueue(Lane& lane, ValidatedCommandBuffer& buffer, ValidatedCommandBuffer& primary, Labels::Mark primaryLabels,
               int depth, size_t& added);
  void noteQueue(ValidatedCommandBuffer& buffer, VkQueue queue);
  void collect() noexcept;
  void deliver(const DeviceFinding& found);
  void count(const Execution& execution);
  void drop(const Execution& execution);
  void watch();

  ValidatedDevice& device_;
  FindingReader findings_;
  RecentBuilds recent_;
  std::recursive_mutex mutex_;
  std::vector<Lane> lanes_;
  std::atomic<size_t> pending_{0};
  bool collecting_ = false;
  bool lossReported_ = false;

  std::thread watcher_;
  std::condition_variable_any wake_;
  bool watcherSleeps_ = false;
  bool stopping_ = false;
};

}  // namespace clasp::validation
