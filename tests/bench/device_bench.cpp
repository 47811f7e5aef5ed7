// The device time that Clasp's default settings add to one build: the whole command's, less the simulator's own.
#include <CLI/CLI.hpp>

#include <format>
#include <print>

#include "bench/rays.h"
#include "bench/workshop.h"
#include "support/partitioned_build.h"
#include "support/structures.h"

namespace clasp::test {
namespace {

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
    {"1,000,000 one-triangle clusters",
     [](Workshop& shop) -> Operation& { return shop.clusters(kImplicit, {shop.scaled(1'000'000), 1, 3}); }},
    {"10,000,000 one-triangle clusters",
     [](Workshop& shop) -> Operation& { return shop.clusters(kImplicit, {shop.scaled(10'000'000), 1, 3}); }},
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
    shop_.submit([&](const kit::Commands& commands) {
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
    shop_.submit([&](const kit::Commands& commands) {
      const VkBufferCopy all = {0, 0, records_.size};
      vkCmdCopyBuffer(commands.handle, build_.records.handle, records_.handle, 1, &all);
    });
    return [this](const kit::Commands& commands) { build_.record(commands); };
  }

 private:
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
  std::vector<std::pair<std::string, std::string>> settings;
  app.add_option("--divide", divisor, "Divide every count by this")->check(CLI::PositiveNumber);
  app.add_option("--live", live, "Other objects that are in the ledger throughout")->capture_default_str();
  app.add_option("--runs", runs, "Runs of each build")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_flag("--passes", eachPass, "Time each pass, which adds a little");
  app.add_option("--filter", filter, "Only workloads whose name has this in it");
  app.add_option("--set", settings, "A setting of the validation layer, and its value");
  CLI11_PARSE(app, argc, argv);
  isolateEnvironment();

  Workshop shop(divisor, {settings.begin(), settings.end()});
  Builders residents(shop.device, kit::Placement::kDeviceLocal);
  if (live != 0) residents.execute(residents.clusters(kImplicit, {shop.scaled(live), 1, 3}));
  std::print("{}, {} other live objects, median of {} runs, in ms\n{:<36}{:>10}{:>8}  parts\n",
             shop.device.properties.deviceName, live / divisor, runs, "", "simulator", "added");
  const auto show = [&](std::string_view name, const Recording& record, const Recording& before = {}) {
    if (!name.contains(filter)) return;
    // The builds that follow the destruction of a buffer also sweep its objects from the ledger.
    shop.time(record, runs, false, before);
    const Timing timing = shop.time(record, runs, eachPass, before);
    std::print("{:<36}{:>10.3f}{:>8.3f}  {:n:.3f}\n", name, timing.driver, timing.added(), timing.passes);
    std::fflush(stdout);
  };
  for (const Workload& workload : kWorkloads) {
    if (!std::string_view(workload.name).contains(filter)) continue;
    const Operation& operation = workload.make(shop);
    show(workload.name, [&](const kit::Commands& commands) { commands.build(operation.info); });
    shop.destroyOperations();
  }
  constexpr std::array kScenes = {"TLAS of 37,200 new BLAS", "TLAS of 37,200 older BLAS", "trace, nothing changed",
                                  "trace, after a cluster died"};
  if (std::ranges::any_of(kScenes, [&](std::string_view name) { return name.contains(filter); })) {
    shop.script.ignoresTopLevels = true;
    const Operation& bottomLevels =
        shop.execute(shop.bottomLevel(clustersFor(shop, 37'200 * 16), kImplicit, shop.scaled(37'200)));
    const Rays rays(shop.device, downloadAddresses(shop.device, bottomLevels.addresses));
    const Recording build = [&](const kit::Commands& commands) { rays.topLevel.build(commands); };
    const Recording trace = [&](const kit::Commands& commands) { rays.trace(commands); };
    // Once any cluster has died, those of every older BLAS need another look.
    const Operation& unrelated = shop.clusters(kImplicit, shop.shape(1));
    const Recording kill = [&](const kit::Commands& commands) { commands.build(unrelated.info); };
    show(kScenes[0], build, [&](const kit::Commands& commands) { commands.build(bottomLevels.info); });
    show(kScenes[1], build, kill);
    shop.submit(build);
    show(kScenes[2], trace);
    show(kScenes[3], trace, kill);
    shop.script.ignoresTopLevels = false;
  }
  shop.destroyOperations();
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
