// A device on which the layer's passes can be timed apart from the driver's own work.
#pragma once

#include <chrono>
#include <deque>
#include <numeric>
#include <random>

#include "support/builders.h"
#include "support/rig.h"

namespace clasp::test {

inline constexpr std::chrono::milliseconds kWarmUp(200);
inline constexpr uint32_t kMostStampsPerRun = 16;

struct Timing {
  std::vector<double> passes;
  double driver = 0;
  double added() const { return std::accumulate(passes.begin(), passes.end(), 0.0); }
};

using Recording = std::function<void(const kit::Commands&)>;

struct Scripted {
  Script script;
};

class Workshop : public Scripted, public Rig, public Builders {
 public:
  Workshop(uint32_t divisor, const SettingValues& settings)
      : Rig({"clasp", {kValidation, kScriptedDriver, kSimulator}, settings}, &script, {.partitioned = true}),
        Builders(device, kit::Placement::kDeviceLocal),
        divisor_(divisor) {}

  uint32_t scaled(uint32_t count) const { return std::max(count / divisor_, 1U); }
  Shape shape(uint32_t count) const { return {scaled(count), 64, 64}; }

  /// The median of `runs` builds, one to a submit, in milliseconds. With `eachPass`, every dispatch is timed too.
  /// `before` is recorded ahead of each, and is not timed.
  Timing time(const Recording& record, uint32_t runs, bool eachPass, const Recording& before) {
    const uint32_t mostStamps = kMostStampsPerRun * runs;
    const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                                        mostStamps};
    VkQueryPool pool = VK_NULL_HANDLE;
    kit::check(vkCreateQueryPool(device.handle, &info, nullptr, &pool));
    std::vector<Script::Moment> moments;
    const auto stamp = [&](VkCommandBuffer handle, Script::Moment moment) {
      vkCmdWriteTimestamp(handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, static_cast<uint32_t>(moments.size()));
      moments.push_back(moment);
    };
    std::deque<kit::Commands> submits;
    for (uint32_t run = 0; run < runs; ++run) {
      const kit::Commands& commands = submits.emplace_back(device);
      commands.begin();
      vkCmdResetQueryPool(commands.handle, pool, static_cast<uint32_t>(moments.size()), kMostStampsPerRun);
      if (before) {
        commands.barrier();
        before(commands);
      }
      commands.barrier();
      stamp(commands.handle, Script::kAfterDispatch);
      script.observe = [&](VkCommandBuffer handle, Script::Moment moment) {
        if (eachPass || moment != Script::kAfterDispatch) stamp(handle, moment);
      };
      record(commands);
      script.observe = Script().observe;
      stamp(commands.handle, Script::kAfterDispatch);
      commands.end();
    }
    // A GPU that is mostly idle slows its clocks, so it is kept busy first. A round that compiles does not count.
    const auto round = [&] {
      for (const kit::Commands& commands : submits) kit::check(commands.submit());
      kit::check(vkQueueWaitIdle(device.queues[0]));
      return std::chrono::steady_clock::now();
    };
    for (const auto start = round(); round() - start < kWarmUp;) continue;

    std::vector<uint64_t> ticks(moments.size());
    kit::check(vkGetQueryPoolResults(device.handle, pool, 0, static_cast<uint32_t>(ticks.size()), 8 * ticks.size(),
                                     ticks.data(), 8, VK_QUERY_RESULT_64_BIT));
    vkDestroyQueryPool(device.handle, pool, nullptr);
    std::vector<Timing> timings;
    for (size_t i = 0; i < ticks.size(); ++i) {
      if (i % (ticks.size() / runs) == 0) {
        timings.emplace_back();
        continue;
      }
      (moments[i] == Script::kAfterBuild ? timings.back().driver : timings.back().passes.emplace_back()) =
          static_cast<double>(ticks[i] - ticks[i - 1]) * device.properties.limits.timestampPeriod / 1e6;
    }
    std::sort(timings.begin(), timings.end(), [](const auto& a, const auto& b) { return a.added() < b.added(); });
    return timings[timings.size() / 2];
  }

  void submit(const Recording& record) const {
    const kit::Commands commands(device);
    commands.begin();
    record(commands);
    commands.finish();
  }

  /// As in a pool that has been streaming for a while.
  Operation& scatter(Operation& operation) const {
    std::vector<VkDeviceAddress> addresses = downloadAddresses(device, operation.addresses);
    std::shuffle(addresses.begin(), addresses.end(), std::mt19937(1));
    upload(device, operation.addresses, addresses);
    return operation;
  }

 private:
  uint32_t divisor_;
};

}  // namespace clasp::test
