// Times a frame of simulated clusters against one with an ordinary BLAS of the same triangles.
#include <chrono>
#include <cmath>
#include <print>

#include "support/builders.h"
#include "support/layer_settings.h"
#include "support/structures.h"

namespace {

using namespace clasp::test;

constexpr uint32_t kGenerate[] = {
#include "spirv/clasp_workbench/trace.rgen.inc"
};
constexpr uint32_t kMiss[] = {
#include "spirv/clasp_workbench/trace.rmiss.inc"
};
constexpr uint32_t kHit[] = {
#include "spirv/clasp_workbench/trace.rchit.inc"
};

constexpr uint32_t kStrip = 64;
constexpr uint32_t kStripVertices = kStrip + 2;
constexpr uint32_t kImageSide = 256;
constexpr auto kLocal = kit::Placement::kDeviceLocal;

/// Strips that tile the unit square, on a wave.
std::vector<float> waveAt(uint32_t clusters, float time) {
  const auto columns = static_cast<uint32_t>(std::ceil(std::sqrt(clusters / 32.0)));
  const uint32_t rows = (clusters + columns - 1) / columns;
  std::vector<float> vertices;
  for (uint32_t i = 0; i < clusters * kStripVertices; ++i) {
    const uint32_t column = i / kStripVertices % columns * kStrip / 2 + i % kStripVertices / 2;
    const uint32_t row = i / kStripVertices / columns + i % 2;
    const float x = 2 * static_cast<float>(column) / static_cast<float>(columns * kStrip);
    vertices.insert(vertices.end(),
                    {x, static_cast<float>(row) / static_cast<float>(rows), 0.1F * std::sin(8 * x + time)});
  }
  return vertices;
}

/// The mesh in both forms. The ordinary one is on a device of its own, without the simulator's features.
struct Side {
  Side(const kit::Device& gpu, uint32_t count, bool simulated)
      : device(gpu),
        clusters(count),
        builders(gpu, kLocal),
        vertices(gpu, VkDeviceSize{count} * kStripVertices * 12, kit::kAnyUse, nullptr, kLocal) {
    if (simulated) {
      const Operation& templates = builders.execute(builders.templates(kImplicit, {count, kStrip, kStripVertices}));
      instantiation = &builders.instantiation(templates);
      std::vector<InstantiateRecord> records;
      for (const VkDeviceAddress source : downloadAddresses(gpu, templates.addresses)) {
        records.push_back({.clusterTemplateAddress = source,
                           .vertexBuffer = {vertices.address + records.size() * kStripVertices * 12, 12}});
      }
      upload(gpu, instantiation->records, records);
      bottomLevel = &builders.bottomLevel(*instantiation, kImplicit, 1);
      bottomLevel->info.dstAddressesArray = {instances.address + 56, 64, 8};
    } else {
      std::vector<uint32_t> all(size_t{3} * kStrip * count);
      for (uint32_t i = 0; i < all.size(); ++i) all[i] = i / 3 / kStrip * kStripVertices + i / 3 % kStrip + i % 3;
      upload(gpu, indices.emplace(gpu, all.size() * 4, kit::kAnyUse, nullptr, kLocal), all);
      ordinary.emplace(
          gpu, std::vector{GeneralStructure::triangles(vertices.address, count * kStripVertices, 0, indices->address)},
          std::vector{kStrip * count}, 0);
      instances.as<VkAccelerationStructureInstanceKHR>()[0].accelerationStructureReference = ordinary->address;
    }
  }

  /// In milliseconds, from the start of recording until the queue is idle.
  double frame(const kit::RayPipeline& pipeline, float time) {
    upload(device, vertices, waveAt(clusters, time));
    const auto start = std::chrono::steady_clock::now();
    commands.begin();
    if (ordinary) {
      ordinary->build(commands);
    } else {
      for (const Operation* operation : {instantiation, bottomLevel}) {
        commands.build(operation->info);
        commands.barrier();
      }
    }
    topLevel.build(commands);
    commands.barrier();
    pipeline.bind(commands);
    pipeline.push(commands, std::array{topLevel.address, image.address});
    pipeline.trace(commands, kImageSide, kImageSide);
    commands.finish();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  size_t misses() const { return std::ranges::count(image.as<int32_t>(), -2); }

  const kit::Device& device;
  uint32_t clusters;
  Builders builders;
  kit::Buffer vertices;
  kit::Buffer instances{device, std::vector{kit::Structure::instanceOf(0)}, kit::kAnyUse};
  kit::Buffer image{device, sizeof(int32_t) * kImageSide * kImageSide, kit::kStorage};
  kit::Structure topLevel{device, kit::Structure::instances(instances.address), 1};
  kit::Commands commands{device};
  Operation* instantiation = nullptr;
  Operation* bottomLevel = nullptr;
  std::optional<kit::Buffer> indices;
  std::optional<GeneralStructure> ordinary;
};

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main() try {
  isolateEnvironment();
  // With builds off, the simulator only takes ClusterIDNV out of the shaders.
  LayerSettings off({}, {{"execute_builds", "false"}});
  const kit::Instance plainInstance({kSimulator}, off.chain());
  const kit::Instance instance({kSimulator});
  const kit::Device plainDevice(plainInstance, {});
  const kit::Device device(instance, {});
  const kit::RayPipeline plainPipeline(plainDevice, {kGenerate, kMiss, kHit}, true);
  const kit::RayPipeline pipeline(device, {kGenerate, kMiss, kHit}, true);
  std::print("{}\n\n| Triangles | Ordinary BLAS | Clusters | Ratio | Clusters, unchanged |\n|---|---|---|---|---|\n",
             device.properties.deviceName);
  for (const auto& [clusters, frames] : {std::pair{157U, 21}, {15'625U, 3}}) {
    Side plain(plainDevice, clusters, false);
    Side simulated(device, clusters, true);
    std::array<std::vector<double>, 3> times;
    for (int frame = -1; frame < frames; ++frame) {
      const auto time = static_cast<float>(frame);
      const std::array taken = {plain.frame(plainPipeline, time), simulated.frame(pipeline, time),
                                simulated.frame(pipeline, time)};
      for (size_t i = 0; i < times.size() && frame >= 0; ++i) times[i].push_back(taken[i]);
      if (plain.misses() != simulated.misses()) throw std::runtime_error("the two pictures differ");
    }
    std::print("| {} | {:.2f} ms | {:.2f} ms | {:.2f} | {:.2f} ms |\n", clusters * kStrip, median(times[0]),
               median(times[1]), median(times[1]) / median(times[0]), median(times[2]));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "clasp-trace-bench: %s\n", error.what());
  return 1;
}
