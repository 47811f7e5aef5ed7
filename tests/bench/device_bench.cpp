// The device time that Clasp's default settings add to one build: the whole command's, less the simulator's own.
#include <CLI/CLI.hpp>

#include <chrono>
#include <deque>
#include <format>
#include <numeric>
#include <print>
#include <random>

#include "kit/pipelines.h"
#include "support/builders.h"
#include "support/partitioned_build.h"
#include "support/rig.h"
#include "support/structures.h"

namespace clasp::test {
namespace {

constexpr std::chrono::milliseconds kWarmUp(200);
constexpr uint32_t kMostStampsPerRun = 16;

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
  explicit Workshop(uint32_t divisor)
      : Rig({"clasp", {kValidation, kScriptedDriver, kSimulator}}, &script, {.partitioned = true}),
        Builders(device, kit::Placement::kDeviceLocal),
        divisor_(divisor) {}

  uint32_t scaled(uint32_t count) const { return std::max(count / divisor_, 1U); }
  Shape shape(uint32_t count) const { return {scaled(count), 64, 64}; }

  /// The median of `runs` builds, one to a submit, in milliseconds. With `eachPass`, every dispatch is timed too.
  Timing time(const Recording& record, uint32_t runs, bool eachPass) {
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
    script.observe = [&](VkCommandBuffer handle, Script::Moment moment) {
      if (eachPass || moment != Script::kAfterDispatch) stamp(handle, moment);
    };
    std::deque<kit::Commands> submits;
    for (uint32_t run = 0; run < runs; ++run) {
      const kit::Commands& commands = submits.emplace_back(device);
      commands.begin();
      vkCmdResetQueryPool(commands.handle, pool, static_cast<uint32_t>(moments.size()), kMostStampsPerRun);
      commands.barrier();
      stamp(commands.handle, Script::kAfterDispatch);
      record(commands);
      stamp(commands.handle, Script::kAfterDispatch);
      commands.end();
    }
    script.observe = Script().observe;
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

struct Workload {
  const char* name;
  Operation& (*make)(Workshop&);
};

Operation& clustersFor(Workshop& shop, uint32_t count) {
  return shop.execute(shop.clusters(kImplicit, shop.shape(count)));
}

constexpr Workload kWorkloads[] = {
    {"1,000,000 cluster builds",
     [](Workshop& shop) -> Operation& { return shop.clusters(kImplicit, shop.shape(1'000'000)); }},
    {"132,000 instantiations, explicit",
     [](Workshop& shop) -> Operation& {
       return shop.instantiation(shop.execute(shop.templates(kImplicit, shop.shape(132'000))), kExplicit);
     }},
    {"37,200 BLAS of 16 references",
     [](Workshop& shop) -> Operation& {
       return shop.bottomLevel(clustersFor(shop, 37'200 * 16), kImplicit, shop.scaled(37'200));
     }},
    {"one BLAS of 1,000,000 references",
     [](Workshop& shop) -> Operation& { return shop.bottomLevel(clustersFor(shop, 1'000'000), kImplicit, 1); }},
    {"1,000,000 declared, count 0",
     [](Workshop& shop) -> Operation& {
       Operation& operation = shop.clusters(kImplicit, shop.shape(1'000'000));
       upload(shop.device, operation.count, std::vector{0U});
       return operation;
     }},
    {"100 cluster builds", [](Workshop& shop) -> Operation& { return shop.clusters(kImplicit, shop.shape(100)); }},
    {"300,000 cluster builds, scattered",
     [](Workshop& shop) -> Operation& { return shop.scatter(shop.clusters(kExplicit, shop.shape(300'000))); }},
    {"37,200 BLAS of 16, scattered",
     [](Workshop& shop) -> Operation& {
       return shop.bottomLevel(shop.scatter(clustersFor(shop, 37'200 * 16)), kImplicit, shop.scaled(37'200));
     }},
    {"132,000 template builds",
     [](Workshop& shop) -> Operation& { return shop.templates(kImplicit, shop.shape(132'000)); }},
    {"132,000 clusters moved", [](Workshop& shop) -> Operation& { return shop.move(clustersFor(shop, 132'000)); }},
};

/// The shape of vk_partitioned_tlas. Only the layer's work is timed, so the simulator builds nothing.
class Dominoes {
 public:
  explicit Dominoes(Workshop& shop)
      : shop_(shop),
        shape_{shop.scaled(1'370'000), 2048, shop.scaled(2501), 0},
        vertices_(shop.device, std::vector<float>{0, 0, 0, 1, 0, 0, 0, 1, 0}, kit::kBuildInput),
        bottomLevel_(shop.device, {GeneralStructure::triangles(vertices_.address, 3, 0)}, {1}, 0),
        build_(shop.device, shape_, kit::Placement::kDeviceLocal),
        records_(shop.device, build_.records.size, kit::kAnyUse, nullptr, kit::Placement::kDeviceLocal) {
    shop.script.ignoresBuilds = true;
    const Recording first = rewrite(shape_.slots);
    submit([&](const kit::Commands& commands) {
      bottomLevel_.build(commands);
      first(commands);
    });
    build_.inPlace();
  }

  /// Of slots that are spread over the whole TLAS.
  Recording rewrite(uint32_t count) {
    Edits edits;
    for (uint32_t i = 0; i < count; ++i) {
      const auto slot = static_cast<uint32_t>(uint64_t{i} * shape_.slots / count);
      edits.writes.push_back(slotWrite(slot, bottomLevel_.address, slot % shape_.partitions));
    }
    build_.set(edits);
    build_.operation(0).argData.startAddress = records_.address;
    submit([&](const kit::Commands& commands) {
      const VkBufferCopy all = {0, 0, records_.size};
      vkCmdCopyBuffer(commands.handle, build_.records.handle, records_.handle, 1, &all);
    });
    return [this](const kit::Commands& commands) { build_.record(commands); };
  }

 private:
  void submit(const Recording& record) const {
    const kit::Commands commands(shop_.device);
    commands.begin();
    record(commands);
    commands.finish();
  }

  Workshop& shop_;
  PartitionedShape shape_;
  kit::Buffer vertices_;
  GeneralStructure bottomLevel_;
  PartitionedBuild build_;
  kit::Buffer records_;
};

}  // namespace
}  // namespace clasp::test

int main(int argc, char** argv) try {
  using namespace clasp::test;
  CLI::App app("Times Clasp's device checks. CLASP_TEST_DRIVER names the driver's manifest; the default is lavapipe.");
  uint32_t divisor = 1;
  uint32_t live = 4'000'000;
  uint32_t runs = 41;
  bool eachPass = false;
  std::string filter;
  app.add_option("--divide", divisor, "Divide every count by this")->check(CLI::PositiveNumber);
  app.add_option("--live", live, "Other objects that are in the ledger throughout")->capture_default_str();
  app.add_option("--runs", runs, "Runs of each build")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_flag("--passes", eachPass, "Time each pass, which adds a little");
  app.add_option("--filter", filter, "Only workloads whose name has this in it");
  CLI11_PARSE(app, argc, argv);
  isolateEnvironment();

  Workshop shop(divisor);
  Builders residents(shop.device, kit::Placement::kDeviceLocal);
  if (live != 0) residents.execute(residents.clusters(kImplicit, {shop.scaled(live), 1, 3}));
  std::print("{}, {} other live objects, median of {} runs, in ms\n{:<36}{:>10}{:>8}  parts\n",
             shop.device.properties.deviceName, live / divisor, runs, "", "simulator", "added");
  const auto show = [&](std::string_view name, const Recording& record) {
    // The builds that follow the destruction of a buffer also sweep its objects from the ledger.
    shop.time(record, runs, false);
    const Timing timing = shop.time(record, runs, eachPass);
    std::print("{:<36}{:>10.3f}{:>8.3f}  {:n:.3f}\n", name, timing.driver, timing.added(), timing.passes);
  };
  for (const Workload& workload : kWorkloads) {
    if (!std::string_view(workload.name).contains(filter)) continue;
    const Operation& operation = workload.make(shop);
    show(workload.name, [&](const kit::Commands& commands) { commands.build(operation.info); });
    shop.destroyOperations();
  }
  std::optional<Dominoes> dominoes;
  for (const auto& [name, writes] :
       {std::pair{"170,000 of 1,370,000 slots", 170'000U}, {"1,000 of 1,370,000 slots", 1'000U}}) {
    if (!std::string_view(name).contains(filter)) continue;
    if (!dominoes) dominoes.emplace(shop);
    show(name, dominoes->rewrite(shop.scaled(writes)));
  }
  return Rig::spoilt ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
