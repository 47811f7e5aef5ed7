#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "track/queues/queue_events.h"
#include "validation/engine/finding_poster.h"
#include "validation/engine/lane.h"

namespace clasp::validation {

/// Follows submitted checks and collects their findings. It only reads mapped memory: it adds no wait.
class Monitor {
 public:
  Monitor(ValidatedDevice& device, VkDeviceSize mostScratch);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor() { stop(); }

  void subscribe(QueueEvents& events);
  VkDeviceAddress ringAddress() const { return findings_.address(); }
  /// The command buffer's recording is about to go.
  void forget(CheckedCommands& checked) noexcept;
  void collectAtExit() noexcept;
  void stop() noexcept;

  /// Collects what has finished, and then shows the rest while none of it can go.
  void visitUnfinished(const std::function<void(std::span<const Execution>)>& visit);
  /// The Execution::submission of the latest command buffer.
  uint64_t submissions() const { return submissions_; }
  /// The most that the pending executions can add to the ledger.
  uint64_t ledgerDemand() const { return ledgerDemand_; }

  // These two are sent under the monitor's lock, and maybe on its thread.
  /// With the number of its findings.
  Event<VkQueue, const Execution&, uint32_t> finished;
  /// Commands that have just been submitted to the queue will run with no checks.
  Event<VkQueue> lostTrack;

 private:
  void expect(VkQueue queue, CheckedCommands& primary) noexcept;
  void confirm(VkQueue queue) noexcept;
  void cancel(VkQueue queue) noexcept;
  void poll() noexcept;
  Lane* findLane(VkQueue queue);
  void enqueue(Lane& lane, CheckedCommands& checked, CheckedCommands& primary, Labels::Mark primaryLabels, int depth);
  void noteQueue(CheckedCommands& checked, VkQueue queue);
  void collect() noexcept;
  void post(const DeviceFinding& found);
  void count(VkQueue queue, const Execution& execution);
  void drop(const Execution& execution);
  void publishPending();
  void watch();

  ValidatedDevice& device_;
  const VkDeviceSize mostScratch_;
  FindingReader findings_;
  FindingPoster poster_{device_, findings_};
  std::mutex mutex_;
  std::vector<Lane> lanes_;
  size_t executions_ = 0;
  Demand demand_;
  // Copies for other threads. `pending_` falls only once the findings are posted.
  std::atomic<size_t> pending_{0};
  std::atomic<uint64_t> ledgerDemand_{0};
  std::atomic<uint64_t> submissions_{0};

  std::thread watcher_;
  std::condition_variable wake_;
  bool watcherSleeps_ = false;
  bool stopping_ = false;
};

}  // namespace clasp::validation
