// The device time that Clasp's default settings add to one build: timestamps around it, with and without the layer.
#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <numeric>
#include <random>

#include "bench/stack.h"
#include "kit/pipelines.h"
#include "support/builders.h"

namespace clasp::test {
namespace {

class Workshop : public Rig, public Builders {
 public:
  Workshop(const Stack& stack, uint32_t divisor)
      : Rig(stack, true), Builders(device, kit::Placement::kDeviceLocal), divisor_(divisor) {}

  uint32_t scaled(uint32_t count) const { return std::max(count / divisor_, 1U); }
  Shape shape(uint32_t count) const { return {scaled(count), 64, 64}; }

  /// The median, in milliseconds.
  double time(const Operation& operation, int runs) const {
    const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                                        2};
    VkQueryPool pool = VK_NULL_HANDLE;
    kit::check(vkCreateQueryPool(device.handle, &info, nullptr, &pool));
    const kit::Commands commands(device);
    std::vector<double> times;
    for (int run = 0; run < runs; ++run) {
      commands.begin();
      vkCmdResetQueryPool(commands.handle, pool, 0, 2);
      commands.barrier();
      vkCmdWriteTimestamp(commands.handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
      commands.build(operation.info);
      vkCmdWriteTimestamp(commands.handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
      commands.finish();
      std::array<uint64_t, 2> ticks{};
      kit::check(vkGetQueryPoolResults(device.handle, pool, 0, 2, sizeof ticks, ticks.data(), sizeof ticks[0],
                                       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
      times.push_back(static_cast<double>(ticks[1] - ticks[0]) * device.properties.limits.timestampPeriod / 1e6);
    }
    vkDestroyQueryPool(device.handle, pool, nullptr);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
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
  double targetMilliseconds;  // 0 if it has none.
  Operation& (*make)(Workshop&);
};

Operation& clustersFor(Workshop& shop, uint32_t count) {
  return shop.execute(shop.clusters(kImplicit, shop.shape(count)));
}

constexpr Workload kWorkloads[] = {
    {"1,000,000 cluster builds", 0.6,
     [](Workshop& shop) -> Operation& { return shop.clusters(kImplicit, shop.shape(1'000'000)); }},
    {"132,000 instantiations, explicit", 0.08,
     [](Workshop& shop) -> Operation& {
       return shop.instantiation(shop.execute(shop.templates(kImplicit, shop.shape(132'000))), kExplicit);
     }},
    {"37,200 BLAS of 16 references", 0.2,
     [](Workshop& shop) -> Operation& {
       return shop.bottomLevel(clustersFor(shop, 37'200 * 16), kImplicit, shop.scaled(37'200));
     }},
    {"one BLAS of 1,000,000 references", 0.3,
     [](Workshop& shop) -> Operation& { return shop.bottomLevel(clustersFor(shop, 1'000'000), kImplicit, 1); }},
    {"1,000,000 declared, count 0", 0.04,
     [](Workshop& shop) -> Operation& {
       Operation& operation = shop.clusters(kImplicit, shop.shape(1'000'000));
       upload(shop.device, operation.count, std::vector{0U});
       return operation;
     }},
    {"100 cluster builds", 0, [](Workshop& shop) -> Operation& { return shop.clusters(kImplicit, shop.shape(100)); }},
    {"300,000 cluster builds, scattered", 0,
     [](Workshop& shop) -> Operation& { return shop.scatter(shop.clusters(kExplicit, shop.shape(300'000))); }},
    {"37,200 BLAS of 16, scattered", 0,
     [](Workshop& shop) -> Operation& {
       return shop.bottomLevel(shop.scatter(clustersFor(shop, 37'200 * 16)), kImplicit, shop.scaled(37'200));
     }},
    {"132,000 template builds", 0,
     [](Workshop& shop) -> Operation& { return shop.templates(kImplicit, shop.shape(132'000)); }},
    {"132,000 clusters moved", 0,
     [](Workshop& shop) -> Operation& {
       Operation& operation = shop.move(clustersFor(shop, 132'000));
       operation.move.noMoveOverlap = VK_TRUE;
       return operation;
     }},
};

}  // namespace
}  // namespace clasp::test

int main(int argc, char** argv) try {
  using namespace clasp::test;
  CLI::App app("Times Clasp's device checks. CLASP_TEST_DRIVER names the driver's manifest; the default is lavapipe.");
  uint32_t divisor = 1;
  uint32_t live = 4'000'000;
  int runs = 21;
  std::string filter;
  app.add_option("--divide", divisor, "Divide every count by this")->check(CLI::PositiveNumber);
  app.add_option("--live", live, "Other objects that are in the ledger throughout")->capture_default_str();
  app.add_option("--runs", runs, "Runs of each build")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--filter", filter, "Only workloads whose name has this in it");
  CLI11_PARSE(app, argc, argv);
  isolateEnvironment();

  Workshop bare(kBare, divisor);
  Workshop checked(kDefaults, divisor);
  Builders residents(checked.device, kit::Placement::kDeviceLocal);
  if (live != 0) residents.execute(residents.clusters(kImplicit, {checked.scaled(live), 1, 3}));
  fmt::print("{}, {} other live objects, median of {} runs, in ms\n{:<36}{:>10}{:>10}{:>10}{:>10}\n",
             checked.device.properties.deviceName, live / divisor, runs, "", "simulator", "+ Clasp", "added", "target");
  for (const Workload& workload : kWorkloads) {
    if (std::string_view(workload.name).find(filter) == std::string_view::npos) continue;
    const double without = bare.time(workload.make(bare), runs);
    bare.destroyOperations();
    const Operation& operation = workload.make(checked);
    // The builds that follow the destruction of a buffer also sweep its objects from the ledger.
    checked.time(operation, 3 * runs);
    const double with = checked.time(operation, runs);
    checked.destroyOperations();
    const std::string target =
        workload.targetMilliseconds != 0 ? fmt::format("{:.3f}", workload.targetMilliseconds) : "";
    fmt::print("{:<36}{:>10.3f}{:>10.3f}{:>10.3f}{:>10}\n", workload.name, without, with, with - without, target);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
