// Seeded random records. On lavapipe, reading an address that was not proved readable ends the process.
#include <random>
#include <set>

#include "support/program.h"

namespace clasp::test {
namespace {

/// From the end of a rule's ID to the number of records that break it.
using Verdicts = std::map<std::string, uint64_t>;

Verdicts verdictsIn(const Messages& messages) {
  Verdicts verdicts;
  for (const Message& message : messages) {
    const size_t more = message.text.find(" more of the same");
    const size_t name = message.id.starts_with("CLASP") ? 6 : message.id.find("NV-") + 3;
    verdicts[message.id.substr(name)] +=
        1 + (more == std::string::npos ? 0 : std::stoull(message.text.substr(message.text.rfind(' ', more - 1))));
  }
  return verdicts;
}

/// The rules of a cluster record, written from the specification and sharing nothing with the shaders.
class ClusterReference {
 public:
  ClusterReference(const Operation& operation, const kit::Buffer& data) : input_(operation.triangles), data_(data) {}

  void judge(const ClusterRecord& record) {
    if (record.triangleCount == 0) return;
    rule("clusterID-10488", record.clusterID == UINT32_MAX);
    rule("clusterFlags-parameter", record.clusterFlags > 1);
    rule(record.triangleCount > 256 ? "triangleCount-10489" : "triangleCount-exceeds-input",
         record.triangleCount > input_.maxClusterTriangleCount);
    rule(record.vertexCount > 256 ? "vertexCount-10490" : "vertexCount-exceeds-input",
         record.vertexCount > input_.maxClusterVertexCount);
    rule("positionTruncateBitCount-10493", record.positionTruncateBitCount > 32);
    rule("vertexBufferStride-10495", record.vertexBufferStride % 4 != 0);
    rule("vertex-stride-short", record.vertexBufferStride == 4 || record.vertexBufferStride == 8);
    rule("reserved-10487", record.baseGeometryIndexAndGeometryFlags.reserved != 0);
    judgeGeometries(record);

    uint32_t size = rule("indexType-10491", !isIndexSize(record.indexType)) ? 0 : record.indexType;
    if (size != 0 && rule("indexBufferStride-10494", record.indexBufferStride % size != 0)) size = 0;
    const std::set<uint64_t> indices = read(record.indexBuffer, uint64_t{3} * record.triangleCount,
                                            record.indexBufferStride, size, "indexBuffer-parameter", "indices-overrun");
    rule("indices-exceed-vertexCount", indices.size() > record.vertexCount);
    if (!rule("vertexBuffer-parameter", room(record.vertexBuffer) == 0) && !indices.empty()) {
      const uint64_t stride = record.vertexBufferStride != 0 ? record.vertexBufferStride : 12;
      const bool overruns = rule("vertices-overrun", *indices.rbegin() * stride + 12 > room(record.vertexBuffer));
      rule("input-misaligned", !overruns && stride % 4 == 0 && record.vertexBuffer % 4 != 0);
    }
    if (rule("opacityMicromapArray-10881", record.opacityMicromapArray != 0)) {
      const bool stray = rule("opacityMicromapArray-parameter", room(record.opacityMicromapArray) == 0);
      rule("input-misaligned", !stray && record.opacityMicromapArray % 128 != 0);
    }
    if (record.opacityMicromapIndexBuffer == 0) return;
    rule("micromap-flag-missing", record.opacityMicromapArray == 0);
    const bool untyped = rule("opacityMicromapIndexType-10492", !isIndexSize(record.opacityMicromapIndexType));
    read(record.opacityMicromapIndexBuffer, record.triangleCount, record.opacityMicromapIndexBufferStride,
         untyped ? 0 : record.opacityMicromapIndexType, "opacityMicromapIndexBuffer-parameter", "triangleData-overrun");
  }

  Verdicts verdicts;

 private:
  static bool isIndexSize(uint32_t size) { return size == 1 || size == 2 || size == 4; }

  bool rule(const char* id, bool broken) {
    if (broken) ++verdicts[id];
    return broken;
  }

  uint64_t room(VkDeviceAddress address) const {
    return address >= data_.address && address < data_.address + data_.size ? data_.address + data_.size - address : 0;
  }

  std::set<uint64_t> read(VkDeviceAddress address, uint64_t count, uint64_t stride, uint32_t size, const char* invalid,
                          const char* overrun) {
    if (stride == 0) stride = size;
    std::set<uint64_t> values;
    if (rule(invalid, room(address) == 0) || size == 0 || rule(overrun, (count - 1) * stride + size > room(address))) {
      return values;
    }
    rule("input-misaligned", (address | stride) % size != 0);
    for (uint64_t i = 0; i < count; ++i) {
      uint64_t value = 0;
      std::memcpy(&value, &data_.as<char>()[address - data_.address + i * stride], size);
      values.insert(value);
    }
    return values;
  }

  void judgeGeometries(const ClusterRecord& record) {
    std::set<uint64_t> offsets;
    std::set<uint64_t> pairs;
    if (record.geometryIndexAndFlagsBuffer != 0) {
      const auto words =
          read(record.geometryIndexAndFlagsBuffer, record.triangleCount, record.geometryIndexAndFlagsBufferStride, 4,
               "geometryIndexAndFlagsBuffer-parameter", "triangleData-overrun");
      rule("reserved-10487", std::ranges::any_of(words, [](uint64_t word) { return (word >> 24 & 31) != 0; }));
      for (const uint64_t word : words) offsets.insert(word & 0xFFFFFF);
      const uint64_t flags = uint64_t{record.baseGeometryIndexAndGeometryFlags.geometryFlags} << 29;
      for (const uint64_t word : words) pairs.insert((word & 0xE0FFFFFF) | flags);
    }
    rule("geometryCount-exceeds-input", pairs.size() > input_.maxClusterUniqueGeometryCount);
    const uint64_t greatest =
        record.baseGeometryIndexAndGeometryFlags.geometryIndex + (offsets.empty() ? 0 : *offsets.rbegin());
    rule(greatest > 0xFFFFFF ? "baseGeometryIndex-10496" : "geometryIndex-exceeds-input",
         greatest > input_.maxGeometryIndexValue);
  }

  const VkClusterAccelerationStructureTriangleClusterInputNV& input_;
  const kit::Buffer& data_;
};

struct RandomRecords : testing::Test {
  uint32_t below(uint64_t bound) { return static_cast<uint32_t>(random() % bound); }
  uint32_t rarely(uint64_t bound, uint32_t usually) { return below(8) == 0 ? below(bound) : usually; }

  VkDeviceAddress addressNear(const kit::Buffer& buffer) {
    switch (below(12)) {
      case 0: return 0;
      case 1: return kNowhere + below(64);
      case 2: return random() | 1ULL << 62;
      case 3: return ~VkDeviceAddress{below(64)};
      case 4: return buffer.address + buffer.size - below(std::min<uint64_t>(buffer.size, 64));
      case 5: return buffer.address + below(buffer.size);
      default: return buffer.address + (below(buffer.size) & ~15U);
    }
  }

  ClusterRecord randomCluster(const kit::Buffer& data) {
    const uint32_t indexType = rarely(16, 1U << below(3));
    const auto optional = [&](uint32_t odds) { return below(odds) == 0 ? addressNear(data) : 0; };
    return {
        .clusterID = below(20) - 1,
        .clusterFlags = rarely(4, 0),
        .triangleCount = rarely(512, below(70)) & 511,
        .vertexCount = rarely(512, below(40)) & 511,
        .positionTruncateBitCount = rarely(64, 0) & 63,
        .indexType = indexType & 15,
        .opacityMicromapIndexType = below(6) & 15,
        .baseGeometryIndexAndGeometryFlags = {(0U - rarely(4, 0)) & 0xFFFFFF, rarely(2, 0) & 31, below(8) & 7},
        .indexBufferStride = static_cast<uint16_t>(rarely(1 << 16, below(3) * indexType)),
        .vertexBufferStride = static_cast<uint16_t>(rarely(1 << 16, below(5) * 4)),
        .geometryIndexAndFlagsBufferStride = static_cast<uint16_t>(rarely(9, 0)),
        .opacityMicromapIndexBufferStride = static_cast<uint16_t>(rarely(1 << 16, 0)),
        .indexBuffer = addressNear(data),
        .vertexBuffer = addressNear(data),
        .geometryIndexAndFlagsBuffer = optional(2),
        .opacityMicromapArray = optional(8),
        .opacityMicromapIndexBuffer = optional(8),
    };
  }

  std::mt19937_64 random{7};
  // Folding would leave one message for each rule, and so hide its count from the callback.
  Program program{{.settings = {{"message_id_filter", "CLASP-records-misread"}}, .layers = kWithoutKhronos}};
};

TEST_F(RandomRecords, ClusterVerdictsMatchAReference) {
  const kit::Buffer data(program.device, 8192, kit::kBuildInput);
  Operation& operation = program.clusters(kComputeSizes, {200, 64, 32});
  operation.triangles.maxTotalTriangleCount = operation.triangles.maxTotalVertexCount = 200 * 512;
  operation.triangles.maxGeometryIndexValue = 5000;
  operation.triangles.maxClusterUniqueGeometryCount = 6;
  std::set<std::string> seen;
  for (int round = 0; round < 60; ++round) {
    const uint32_t spacing = 1U << below(5);
    const uint32_t variety = 2 + below(60);
    for (size_t i = 0; i < data.size; ++i) data.as<uint8_t>()[i] = i % spacing == 0 ? below(variety) & 0xFF : 0;
    ClusterReference reference(operation, data);
    for (ClusterRecord& record : operation.records.as<ClusterRecord>()) reference.judge(record = randomCluster(data));
    ASSERT_EQ(verdictsIn(program.run(operation)), reference.verdicts) << "round " << round;
    for (const auto& [id, count] : reference.verdicts) seen.insert(id);
  }
  EXPECT_EQ(seen.size(), 28U);
}

TEST_F(RandomRecords, BottomLevelVerdictsMatchAReference) {
  const Operation& clusters = program.execute(program.clusters(kImplicit, {.clusters = 3000}));
  const Operation& operation = program.bottomLevel(clusters, kImplicit, 5);
  const kit::Buffer references(program.device, 600 * sizeof(VkDeviceAddress), kit::kBuildInput);
  for (int round = 0; round < 40; ++round) {
    for (VkDeviceAddress& reference : references.as<VkDeviceAddress>()) {
      const VkDeviceAddress good = clusters.address(below(round % 2 == 0 ? 3000 : 40));
      reference = std::array{good, good + 128, good + 4, VkDeviceAddress{0}, kNowhere}[rarely(5, 0)];
    }
    Verdicts expected;
    for (BottomLevelRecord& record : operation.records.as<BottomLevelRecord>()) {
      const auto own = references.as<VkDeviceAddress>().subspan(below(100), below(2) == 0 ? below(40) : below(500));
      record = {static_cast<uint32_t>(own.size()), 8,
                references.address + 8 * (own.data() - references.as<VkDeviceAddress>().data())};
      std::set<VkDeviceAddress> earlier;
      for (const VkDeviceAddress address : own) {
        if (address == 0 || address == kNowhere) {
          ++expected[address == 0 ? "reference-null" : "reference-invalid"];
          continue;
        }
        if ((address - clusters.objects->address) % 384 != 0) ++expected["reference-not-cluster"];
        if (!earlier.insert(address).second) ++expected["clusterReferences-10484"];
      }
    }
    ASSERT_EQ(verdictsIn(program.run(operation)), expected) << "round " << round;
  }
}

TEST_F(RandomRecords, JunkInEveryOperationIsSurvivedAndStaysInsideBuffers) {
  const kit::Buffer arena(program.device, 1 << 14, kit::kAnyUse);
  const auto scramble = [&](const kit::Buffer& buffer, const kit::Buffer& related) {
    for (uint64_t& word : buffer.as<uint64_t>()) {
      if (below(3) == 0) word = below(4) == 0 ? random() >> below(64) : addressNear(below(2) == 0 ? arena : related);
    }
  };
  for (const Op op : kOps) {
    for (const Mode mode : kModes) {
      Operation& operation = program.any(op, mode);
      for (const Member member : kMembers) operation.makeIndirect(member);
      size_t findings = 0;
      for (int round = 0; round < 12; ++round) {
        scramble(arena, arena);
        scramble(operation.records, operation.records);
        scramble(operation.addresses, *operation.scratch);
        if (round >= 8) scramble(operation.slots, operation.addresses);
        findings += program.run(operation).size();
      }
      EXPECT_GT(findings, 0U);
    }
  }
  const std::span after(arena.memory.mapped + arena.offset + arena.size, 1024);
  EXPECT_TRUE(std::ranges::all_of(after, [](std::byte byte) { return byte == std::byte{}; }));
}

}  // namespace
}  // namespace clasp::test
