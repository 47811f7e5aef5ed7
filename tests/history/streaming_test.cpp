// A seeded model of a streaming pool, which knows independently of the ledger what each address holds.
#include <random>

#include "support/program.h"

namespace clasp::test {
namespace {

class StreamingPool {
 public:
  static constexpr uint32_t kBatch = 8;
  static constexpr uint32_t kMostLive = 96;
  static constexpr VkDeviceSize kGranule = 128;
  static constexpr VkDeviceSize kBytes = 160 << 10;

  StreamingPool(Program& program, unsigned seed) : program_(program), random_(seed) {
    move_.move.maxMovedBytes = kBatch * clusters_.needs.accelerationStructureSize;
    move_.move.noMoveOverlap = VK_FALSE;
    move_.allocate();
    bottomLevel_.record<BottomLevelRecord>(0).clusterReferences = references_.address;
    replaceMemory();
  }

  void replaceMemory() {
    pool_.reset();
    pool_.emplace(program_.device, kBytes, kit::kObjects);
    written_.clear();
    live_.clear();
  }

  /// Records one frame. Returns whether its BLAS has a planted fault.
  bool recordFrame() {
    while (live_.size() > kMostLive - kBatch || (!live_.empty() && below(3) == 0)) takeLive();
    streamIn();
    if (below(4) == 0) loadTemplate();
    if (below(2) == 0) defragment();

    uint32_t count = 0;
    for (const auto& [address, size] : live_) references_.as<VkDeviceAddress>()[count++] = address;
    bottomLevel_.record<BottomLevelRecord>(0).clusterReferencesCount = count;
    const VkDeviceAddress bad = below(5) == 0 ? findBadReference() : 0;
    if (bad != 0) references_.as<VkDeviceAddress>()[below(count)] = bad;
    record(bottomLevel_);
    return bad != 0;
  }

 private:
  struct Object {
    VkDeviceSize size;
    bool isUsableCluster;
  };

  uint32_t below(size_t bound) { return static_cast<uint32_t>(random_() % bound); }

  void record(const Operation& operation) const {
    program_.commands.build(operation.info);
    program_.commands.barrier();
  }

  /// Freeing takes no API call.
  std::pair<VkDeviceAddress, VkDeviceSize> takeLive() {
    const auto node = live_.extract(std::next(live_.begin(), below(live_.size())));
    return {node.key(), node.mapped()};
  }

  VkDeviceAddress place(VkDeviceSize size, bool isCluster) {
    VkDeviceAddress address = 0;
    const auto overlaps = [&](VkDeviceAddress start, VkDeviceSize bytes) {
      return start < address + size && address < start + bytes;
    };
    do {
      address = pool_->address + below((kBytes - size) / kGranule) * kGranule;
    } while (std::ranges::any_of(live_, [&](const auto& other) { return overlaps(other.first, other.second); }));
    for (auto& [start, object] : written_) object.isUsableCluster &= !overlaps(start, object.size);
    written_[address] = {size, isCluster};
    if (isCluster) live_[address] = size;
    return address;
  }

  void streamIn() {
    clusters_.storedCount() = 1 + below(kBatch);
    for (uint32_t i = 0; i < clusters_.storedCount(); ++i) {
      const uint32_t triangles = 1 + below(62);
      auto& cluster = clusters_.record<ClusterRecord>(i);
      cluster.clusterID = below(1000);
      cluster.triangleCount = triangles & 0x1FF;
      cluster.vertexCount = (triangles + 2) & 0x1FF;
      const VkDeviceSize size = 256 + 4 * triangles + 12 * (triangles + 2);
      clusters_.address(i) = place((size + kGranule - 1) / kGranule * kGranule, true);
    }
    record(clusters_);
  }

  void loadTemplate() {
    templates_.address(0) = place(128, false);
    record(templates_);
  }

  /// Every source is freed first, so destinations may overlap any of them.
  void defragment() {
    move_.storedCount() = 1 + below(std::min<size_t>(kBatch, live_.size()));
    std::vector<VkDeviceSize> sizes;
    for (uint32_t i = 0; i < move_.storedCount(); ++i) {
      std::tie(move_.record<VkDeviceAddress>(i), sizes.emplace_back()) = takeLive();
    }
    for (uint32_t i = 0; i < move_.storedCount(); ++i) move_.address(i) = place(sizes[i], true);
    record(move_);
  }

  /// A template, a cluster that was overwritten, or the middle of something. 0 if the pick is a good one.
  VkDeviceAddress findBadReference() {
    const VkDeviceAddress address = std::next(written_.begin(), below(written_.size()))->first + below(2) * kGranule;
    const auto found = written_.find(address);
    return found != written_.end() && found->second.isUsableCluster ? 0 : address;
  }

  Program& program_;
  std::mt19937 random_;
  Operation& clusters_ = program_.clusters(kExplicit, {kBatch, 62, 64});
  Operation& templates_ = program_.templates(kExplicit, {.clusters = 1});
  Operation& move_ = program_.move(clusters_, kExplicit);
  Operation& bottomLevel_ = program_.bottomLevel(program_.clusters(kImplicit, {kMostLive}), kImplicit, 1);
  kit::Buffer references_{program_.device, kMostLive * sizeof(VkDeviceAddress), kit::kBuildInput};
  std::optional<kit::Buffer> pool_;
  std::map<VkDeviceAddress, Object> written_;
  std::map<VkDeviceAddress, VkDeviceSize> live_;
};

TEST(Streaming, NoFalseAlarmEveryFaultFoundAndMemoryFlat) {
  Program program({.settings = {{"device_memory_budget", "8"}}, .layers = kWithoutKhronos});
  StreamingPool pool(program, 1);
  int64_t settledBytes = 0;
  int faults = 0;
  for (int frame = 1; frame <= 700; ++frame) {
    if (frame % 300 == 0) pool.replaceMemory();
    bool planted = false;
    const Messages messages = program.run([&] { planted = pool.recordFrame(); });
    faults += planted ? 1 : 0;
    const bool missing = !messages.empty() && !messages[0].isError();
    ASSERT_TRUE(planted ? areOnly(messages, {missing ? "CLASP-object-missing" : "CLASP-reference-not-cluster"})
                        : areOnly(messages, {}))
        << "frame " << frame;
    if (frame == 100) settledBytes = program.script.deviceBytes;
  }
  EXPECT_GT(faults, 70);
  EXPECT_EQ(program.script.deviceBytes, settledBytes);
}

TEST(Streaming, DestroyedBuffersGiveTheirRoomInTheLedgerBack) {
  // Together the pools hold three times what the ledger does. Their memory stays, so no address repeats.
  Program program({.settings = {{"device_memory_budget", "8"}}, .layers = kWithoutKhronos});
  for (int pool = 0; pool < 10; ++pool) {
    Operation& clusters = program.execute(program.clusters(kImplicit, {30'000, 1, 3}));
    ASSERT_TRUE(areOnly(program.run(program.bottomLevel(clusters)), {})) << "pool " << pool;
    clusters.objects->destroy();
  }
}

}  // namespace
}  // namespace clasp::test
