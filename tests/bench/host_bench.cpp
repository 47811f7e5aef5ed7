// What each layer adds to the host's calls. Every benchmark runs under every stack, interleaved, in one process.
#include <benchmark/benchmark.h>

#include <chrono>
#include <deque>
#include <mutex>
#include <random>

#include "bench/overheads.h"
#include "bench/rays.h"
#include "support/builders.h"
#include "support/rig.h"
#include "support/semaphores.h"

namespace clasp::test {
namespace {

constexpr uint32_t kIdleShader[] = {
#include "spirv/clasp-host-bench/idle.comp.inc"
};
constexpr VkDeviceSize kSmallBytes = 2048;
constexpr int kCallsPerRecording = 64;

/// Small buffers with every usage, side by side in one allocation.
class Crowd {
 public:
  Crowd(const kit::Device& device, size_t count)
      : memory_(device, (count + 1) * kSmallBytes, kit::BareBuffer(device, 1, kit::kAnyUse).requirements.memoryTypeBits,
                kit::Placement::kDeviceLocal) {
    kit::BareBuffer probe(device, 1, kit::kAnyUse);
    probe.bind(memory_, 0);
    first_ = kSmallBytes - probe.address % kSmallBytes;
  }
  void bind(kit::BareBuffer& buffer, size_t index) const { buffer.bind(memory_, first_ + index * kSmallBytes); }

 private:
  kit::Memory memory_;
  VkDeviceSize first_;
};

struct Scene : Rig, Builders {
  Scene(const Stack& stack, size_t liveBuffers)
      : Rig(stack, nullptr, {.coreFeatures = {.sparseBinding = VK_TRUE, .sparseResidencyBuffer = VK_TRUE}}),
        Builders(device),
        operation(clusters(kImplicit, {1, 4, 6})),
        crowd(device, liveBuffers) {
    for (size_t i = 0; i < liveBuffers; ++i) crowd.bind(buffers.emplace_back(device, kSmallBytes, kit::kAnyUse), i);
    operation.info.dstAddressesArray = {};  // Khronos' layer wants a usage there that the specification doesn't.
  }

  /// The operation, with each address in a buffer chosen at random.
  std::vector<CommandsInfo> scattered(unsigned seed) const {
    std::mt19937 random(seed);
    std::vector<CommandsInfo> infos(buffers.empty() ? 1 : 4096, operation.info);
    for (CommandsInfo& info : std::span(infos).first(buffers.empty() ? 0 : infos.size())) {
      const size_t share = buffers.size() / 5;
      size_t first = 0;
      for (VkDeviceAddress* member : {&info.dstImplicitData, &info.scratchData, &info.dstSizesArray.deviceAddress,
                                      &info.srcInfosArray.deviceAddress, &info.srcInfosCount}) {
        *member = buffers[std::exchange(first, first + share) + random() % share].address;
      }
    }
    return infos;
  }

  Operation& operation;
  Crowd crowd;
  std::deque<kit::BareBuffer> buffers;
};

std::map<std::pair<const Stack*, size_t>, Scene> scenes;

Scene& sceneFor(const Stack& stack, size_t liveBuffers = 0) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return scenes.try_emplace({&stack, liveBuffers}, stack, liveBuffers).first->second;
}

/// A recording's own cost is shared among its calls, as in a real frame.
template <typename Record>
void timeCommands(benchmark::State& state, const kit::Device& device, Record record) {
  const kit::Commands commands(device);
  // The first recording is untimed, since it compiles the layer's pipelines.
  do {
    commands.begin();
    for (int i = 0; i < kCallsPerRecording; ++i) record(commands);
    commands.end();
  } while (state.KeepRunningBatch(kCallsPerRecording));
}

void sizeQuery(benchmark::State& state, const Stack& stack) {
  const Scene& scene = sceneFor(stack);
  const auto query = KIT_COMMAND(scene.device, vkGetClusterAccelerationStructureBuildSizesNV);
  auto triangles = scene.operation.triangles;
  InputInfo input = scene.operation.info.input;
  input.opInput.pTriangleClusters = &triangles;
  Sizes sizes = scene.operation.needs;
  while (state.KeepRunning()) query(scene.device.handle, &input, &sizes);
}

template <size_t LiveBuffers>
void recordBuild(benchmark::State& state, const Stack& stack) {
  const Scene& scene = sceneFor(stack, LiveBuffers);
  const std::vector<CommandsInfo> infos = scene.scattered(state.thread_index());
  auto triangles = scene.operation.triangles;
  size_t next = 0;
  timeCommands(state, scene.device, [&](const kit::Commands& commands) {
    CommandsInfo info = infos[next++ & (infos.size() - 1)];
    info.input.opInput.pTriangleClusters = &triangles;
    commands.build(info);
    commands.barrier();
  });
}

template <size_t LiveBuffers>
void createBuffer(benchmark::State& state, const Stack& stack) {
  const Scene& scene = sceneFor(stack, LiveBuffers);
  const Crowd crowd(scene.device, 1024);
  for (size_t i = 0; state.KeepRunning(); ++i) {
    kit::BareBuffer buffer(scene.device, kSmallBytes, kit::kAnyUse);
    crowd.bind(buffer, i % 1024);
  }
}

/// As when a scene is loaded. Their destruction is not timed.
void createBuffers(benchmark::State& state, const Stack& stack) {
  constexpr int kBatch = 1024;
  const kit::Device& device = sceneFor(stack).device;
  const Crowd crowd(device, kBatch);
  while (state.KeepRunningBatch(kBatch)) {
    std::deque<kit::BareBuffer> buffers;
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kBatch; ++i) crowd.bind(buffers.emplace_back(device, kSmallBytes, kit::kAnyUse), i);
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
}

/// Only the call is timed, behind a gate that keeps the driver's thread asleep. The address table changes before each.
template <size_t LiveBuffers>
void submit(benchmark::State& state, const Stack& stack) {
  const Scene& scene = sceneFor(stack, LiveBuffers);
  const Crowd crowd(scene.device, 1);
  const Timeline gate(scene.device);
  const kit::Commands commands(scene.device);
  scene.operation.storedCount() = 0;
  commands.begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  commands.build(scene.operation.info);
  commands.end();
  for (uint64_t value = 1; state.KeepRunningBatch(kCallsPerRecording); value += 2) {
    gate.submit(commands, value);
    std::chrono::duration<double> spent{};
    for (int i = 0; i < kCallsPerRecording; ++i) {
      kit::BareBuffer buffer(scene.device, kSmallBytes, kit::kAnyUse);
      crowd.bind(buffer, 0);
      const auto start = std::chrono::steady_clock::now();
      kit::check(commands.submit());
      spent += std::chrono::steady_clock::now() - start;
    }
    state.SetIterationTime(spent.count());
    gate.signal(value);
    kit::check(vkQueueWaitIdle(scene.device.queues[0]));
  }
}

/// These commands are never submitted, so any address of the right usage serves as a BLAS.
template <bool Traces>
void recordRays(benchmark::State& state, const Stack& stack) {
  const Scene& scene = sceneFor(stack);
  const Rays rays(scene.device, {scene.operation.objects->address});
  timeCommands(state, scene.device, [&](const kit::Commands& commands) {
    Traces ? rays.trace(commands) : rays.topLevel.build(commands);
    commands.barrier();
  });
}

/// Each call binds or unbinds one page of a pool of which every other page is bound.
void bindSparse(benchmark::State& state, const Stack& stack) {
  constexpr VkDeviceSize kPages = 4096;
  const kit::Device& device = sceneFor(stack).device;
  const kit::BareBuffer pool(device, kPages << 16, kit::kAnyUse,
                             VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT);
  const VkDeviceSize page = pool.requirements.alignment;
  const kit::Memory memory(device, page, pool.requirements.memoryTypeBits, kit::Placement::kDeviceLocal);
  const auto bind = [&](VkDeviceSize index, VkDeviceMemory to) {
    const VkSparseMemoryBind one = {index * page, page, to};
    const VkSparseBufferMemoryBindInfo binds = {pool.handle, 1, &one};
    const VkBindSparseInfo info = {
        .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &binds};
    kit::check(vkQueueBindSparse(device.queues[0], 1, &info, VK_NULL_HANDLE));
  };
  for (VkDeviceSize index = 0; index < kPages; index += 2) bind(index, memory.handle);
  for (VkDeviceSize turn = 0; state.KeepRunningBatch(2); ++turn) {
    bind((2 * turn + 1) % kPages, memory.handle);
    bind((2 * turn + 1) % kPages, VK_NULL_HANDLE);
  }
  kit::check(vkQueueWaitIdle(device.queues[0]));
}

void unrelatedCommand(benchmark::State& state, const Stack& stack) {
  const kit::Device& device = sceneFor(stack).device;
  const auto setScissor = KIT_COMMAND(device, vkCmdSetScissor);
  const VkRect2D scissor = {{}, {1, 1}};
  timeCommands(state, device, [&](const kit::Commands& commands) { setScissor(commands.handle, 0, 1, &scissor); });
}

void bindPipeline(benchmark::State& state, const Stack& stack) {
  const kit::Device& device = sceneFor(stack).device;
  const kit::ComputePipeline pipeline(device, kIdleShader);
  timeCommands(state, device, [&](const kit::Commands& commands) { pipeline.bind(commands); });
}

void beginAndEndRendering(benchmark::State& state, const Stack& stack) {
  const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = {{}, {1, 1}}, .layerCount = 1};
  timeCommands(state, sceneFor(stack).device, [&](const kit::Commands& commands) {
    vkCmdBeginRendering(commands.handle, &info);
    vkCmdEndRendering(commands.handle);
  });
}

void barrier(benchmark::State& state, const Stack& stack) {
  timeCommands(state, sceneFor(stack).device, [](const kit::Commands& commands) { commands.barrier(); });
}

void copyBuffer(benchmark::State& state, const Stack& stack) {
  const kit::Device& device = sceneFor(stack).device;
  const kit::Buffer buffer(device, kSmallBytes, kit::kTransfer | kit::kStorage);
  const VkBufferCopy region = {0, kSmallBytes / 2, kSmallBytes / 2};
  timeCommands(state, device, [&](const kit::Commands& commands) {
    vkCmdCopyBuffer(commands.handle, buffer.handle, buffer.handle, 1, &region);
  });
}

void bindAndDispatch(benchmark::State& state, const Stack& stack) {
  const kit::Device& device = sceneFor(stack).device;
  const kit::ComputePipeline pipeline(device, kIdleShader);
  timeCommands(state, device, [&](const kit::Commands& commands) {
    pipeline.bind(commands);
    vkCmdDispatch(commands.handle, 1, 1, 1);
  });
}

void registerBenchmarks() {
  for (const Stack& stack : kStacks) {
    const auto add = [&](const std::string& name, void (*function)(benchmark::State&, const Stack&)) {
      return benchmark::RegisterBenchmark(name + "/" + stack.name, function, std::cref(stack))
          ->Repetitions(9)
          ->MinTime(0.05);
    };
    add("size_query", sizeQuery);
    add("record_build", recordBuild<0>);
    add("record_build_100k_buffers", recordBuild<100'000>);
    add("record_build_100k_buffers_2_threads", recordBuild<100'000>)->Threads(2);
    add("create_bind_address_buffer", createBuffers)->UseManualTime();
    add("create_bind_destroy_buffer", createBuffer<0>);
    add("create_bind_destroy_100k_buffers", createBuffer<100'000>);
    add("submit", submit<0>)->UseManualTime()->MinTime(0.0002);
    add("submit_100k_buffers", submit<100'000>)->UseManualTime()->MinTime(0.0002);
    add("record_tlas_build", recordRays<false>);
    add("record_trace", recordRays<true>);
    add("bind_sparse_page", bindSparse)->MinTime(0.005);
    add("unrelated_command", unrelatedCommand);
    add("barrier", barrier);
    add("copy_buffer", copyBuffer);
    add("bind_and_dispatch", bindAndDispatch);
    add("bind_pipeline", bindPipeline);
    add("begin_and_end_rendering", beginAndEndRendering);
  }
}

}  // namespace
}  // namespace clasp::test

int main(int argc, char** argv) try {
  using namespace clasp::test;
  isolateEnvironment();
  std::string interleave = "--benchmark_enable_random_interleaving";
  std::vector<char*> words(argv, argv + argc++);
  words.insert(words.begin() + 1, interleave.data());
  benchmark::Initialize(&argc, words.data());
  if (benchmark::ReportUnrecognizedArguments(argc, words.data())) return 1;
  Overheads overheads;
  // Before anything is loaded, so that each child process starts alike.
  if (benchmark::GetBenchmarkFilter().empty()) {
    overheads.measureGrowth([](const Stack& stack, size_t liveBuffers) { sceneFor(stack, liveBuffers); });
  }
  registerBenchmarks();
  benchmark::RunSpecifiedBenchmarks(&overheads);
  scenes.clear();
  overheads.print();
  return Rig::spoilt ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
