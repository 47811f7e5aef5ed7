#include "model/random_program.h"

#include <ranges>

#include "vk/vulkan_util.h"

namespace clasp::test {
namespace {

constexpr uint32_t kBatch = 6;
constexpr uint32_t kMostTriangles = 62;
constexpr uint32_t kInstances = 3;
constexpr uint64_t kPoolBytes = 192 << 10;
constexpr uint32_t kJunk = 0x3F000000;

uint64_t sizeOf(Kind kind, uint32_t primitives) {
  if (kind == Kind::kTemplate) return alignUp<uint64_t>(64 + 12 * primitives, 32);
  if (kind == Kind::kCluster) return alignUp<uint64_t>(256 + 4 * primitives + 12 * (primitives + 2), 128);
  return alignUp<uint64_t>(1280 + 64 * primitives, 256);
}

uint64_t alignmentOf(Kind kind) { return kind == Kind::kTemplate ? 32 : kind == Kind::kCluster ? 128 : 256; }

}  // namespace

RandomProgram::RandomProgram(Program& program, uint64_t seed)
    : program_(program),
      random_(seed),
      clusters_(program.clusters(kExplicit, {kBatch, kMostTriangles, kMostTriangles + 2})),
      templates_(program.templates(kExplicit, {kBatch, kMostTriangles, kMostTriangles + 2})),
      instantiation_(program.instantiation(templates_, kExplicit)),
      bottomLevel_(program.bottomLevel(clusters_, kExplicit, 1)),
      move_(program.move(clusters_, kExplicit)),
      references_(program.device, kBatch * sizeof(VkDeviceAddress), kit::kBuildInput),
      junk_(program.device, 4096, kit::kTransfer),
      scene_(program, kInstances) {
  // Zeros can leave bytes that look like a copied object, which is counted instead of reported.
  std::ranges::fill(junk_.as<uint32_t>(), kJunk);
  bottomLevel_.record<BottomLevelRecord>(0).clusterReferences = references_.address;
  move_.move.noMoveOverlap = VK_FALSE;
  move_.move.type = VK_CLUSTER_ACCELERATION_STRUCTURE_TYPE_TRIANGLE_CLUSTER_TEMPLATE_NV;
  move_.move.maxMovedBytes = kBatch * sizeOf(Kind::kBottomLevel, kBatch);
  move_.allocate();
  for (Pool& pool : pools_) {
    pool.memory = std::make_unique<kit::Buffer>(program.device, kPoolBytes, kit::kAnyUse);
  }
}

uint64_t RandomProgram::anyPlace(uint64_t size, uint64_t alignment) {
  for (;;) {
    const uint64_t address = anyPool().memory->address + below((kPoolBytes - size) / alignment) * alignment;
    const auto overlaps = [&](const auto& other) {
      return other.first < address + size && address < other.first + other.second;
    };
    if (std::ranges::none_of(reserved_, overlaps)) return reserved_.emplace_back(address, size).first;
  }
}

uint64_t RandomProgram::pick(Kind kind, bool mayBeWrong) {
  const auto isNew = [&](uint64_t address) { return !std::ranges::contains(reserved_ | std::views::keys, address); };
  std::vector<uint64_t> choices;
  if (mayBeWrong && !world_.everUsed.empty() && below(12) == 0) {
    const uint64_t address = world_.everUsed[below(world_.everUsed.size())] + (below(4) == 0 ? alignmentOf(kind) : 0);
    if (isNew(address)) choices.push_back(address);
  } else {
    for (const auto& [address, object] : world_.alive) {
      if (object.kind == kind && isNew(address)) choices.push_back(address);
    }
  }
  if (choices.empty()) return 0;
  const uint64_t address = choices[below(choices.size())];
  const Object* object = world_.find(address, kind);
  faulty_ = faulty_ || object == nullptr;
  reserved_.emplace_back(address, object != nullptr ? object->size : 1);
  return address;
}

bool RandomProgram::execute(const std::function<void()>& record) {
  const kit::Commands& commands = program_.commands;
  commands.begin();
  record();
  if (below(20) == 0) {
    kit::check(vkResetCommandBuffer(commands.handle, 0));
    return faulty_ = false;
  }
  commands.finish();
  return true;
}

bool RandomProgram::execute(Operation& operation) {
  const uint64_t bytes = std::max(operation.needs.buildScratchSize, operation.needs.updateScratchSize);
  const bool inPool = below(8) == 0;
  operation.info.scratchData = inPool ? anyPlace(bytes, 256) : operation.scratch->address;
  // Only the host can say how much a move of another kind needs, so its scratch stays out of the pools.
  if (&operation == &move_) operation.info.scratchData = operation.scratch->address;
  if (!execute([&] { program_.commands.build(operation.info); })) return false;
  if (operation.storedCount() != 0) world_.overwrite(operation.info.scratchData, bytes);
  return true;
}

void RandomProgram::placeOutputs(const Operation& operation, std::vector<Object> objects) {
  for (size_t i = 0; i < objects.size(); ++i) world_.place(operation.address(i), std::move(objects[i]));
}

void RandomProgram::buildFromTriangles(Kind kind) {
  doing = kind == Kind::kCluster ? "cluster build" : "template build";
  Operation& operation = kind == Kind::kCluster ? clusters_ : templates_;
  std::vector<Object> objects(operation.storedCount() = static_cast<uint32_t>(below(kBatch + 1)));
  for (size_t i = 0; i < objects.size(); ++i) {
    const auto triangles = static_cast<uint32_t>(1 + below(below(2) == 0 ? 8 : kMostTriangles));
    const auto shape = [&](auto& record) {
      record.clusterID = static_cast<uint32_t>(below(50));
      record.triangleCount = triangles & 0x1FF;
      record.vertexCount = (triangles + 2) & 0x1FF;
    };
    kind == Kind::kCluster ? shape(operation.record<ClusterRecord>(i)) : shape(operation.record<TemplateRecord>(i));
    objects[i] = {kind, sizeOf(kind, triangles), ++world_.identities, triangles};
    operation.address(i) = anyPlace(objects[i].size, alignmentOf(kind));
  }
  if (execute(operation)) placeOutputs(operation, std::move(objects));
}

void RandomProgram::instantiate() {
  doing = "instantiation";
  const uint64_t source = pick(Kind::kTemplate);
  if (source == 0) return;
  instantiation_.storedCount() = 1;
  instantiation_.record<InstantiateRecord>(0).clusterTemplateAddress = source;
  // What a faulty build writes is anybody's guess, so it goes outside the pools.
  instantiation_.address(0) = instantiation_.objects->address;
  std::vector<Object> objects;
  if (!faulty_) {
    objects.push_back({Kind::kCluster, sizeOf(Kind::kCluster, world_.alive.at(source).triangles), ++world_.identities});
    instantiation_.address(0) = anyPlace(objects[0].size, 128);
  }
  if (execute(instantiation_)) placeOutputs(instantiation_, std::move(objects));
}

void RandomProgram::buildBottomLevel() {
  doing = "BLAS build";
  Object object = {Kind::kBottomLevel, 0, ++world_.identities};
  for (uint64_t wanted = below(kBatch + 1); wanted != 0; --wanted) {
    const uint64_t address = pick(Kind::kCluster);
    if (address == 0) continue;
    const Object* cluster = world_.find(address, Kind::kCluster);
    references_.as<VkDeviceAddress>()[object.clusters.size()] = address;
    object.clusters.push_back({address, cluster != nullptr ? cluster->identity : 0});
  }
  const auto count = static_cast<uint32_t>(object.clusters.size());
  bottomLevel_.record<BottomLevelRecord>(0).clusterReferencesCount = count;
  object.size = sizeOf(Kind::kBottomLevel, count);
  bottomLevel_.address(0) = anyPlace(object.size, 256);
  if (execute(bottomLevel_)) placeOutputs(bottomLevel_, {object});
}

void RandomProgram::move() {
  doing = "move";
  const auto kind = static_cast<Kind>(below(3));
  setBits(move_.move.type, std::array{1U, 2U, 0U}.at(static_cast<size_t>(kind)));
  std::vector<Object> objects;
  for (uint64_t wanted = 1 + below(kBatch); wanted != 0 && !faulty_; --wanted) {
    const uint64_t source = pick(kind, objects.empty());
    if (source == 0) break;
    move_.record<VkDeviceAddress>(objects.size()) = source;
    if (!faulty_) objects.push_back(world_.alive.at(source));
  }
  move_.storedCount() = faulty_ ? 1 : static_cast<uint32_t>(objects.size());
  move_.address(0) = move_.objects->address;
  // Destinations may overlap any source.
  reserved_.clear();
  for (size_t i = 0; i < objects.size(); ++i) {
    move_.address(i) = anyPlace(objects[i].size, alignmentOf(kind));
    if (kind == Kind::kCluster && move_.address(i) != move_.record<VkDeviceAddress>(i))
      objects[i].identity = ++world_.identities;
  }
  if (execute(move_)) placeOutputs(move_, std::move(objects));
}

void RandomProgram::transfer() {
  doing = "transfer";
  const Pool& pool = anyPool();
  const VkBuffer target = pool.buffer ? pool.buffer->handle : pool.memory->handle;
  const VkBufferCopy region = {0, 4 * below(kPoolBytes / 4 - 1024), 4 + 4 * below(below(2) == 0 ? 4 : 1024)};
  const uint64_t how = below(3);
  const VkCommandBuffer commands = program_.commands.handle;
  const bool executed = execute([&] {
    if (how == 0) vkCmdFillBuffer(commands, target, region.dstOffset, region.size, kJunk);
    if (how == 1) vkCmdUpdateBuffer(commands, target, region.dstOffset, region.size, junk_.as<std::byte>().data());
    if (how == 2) vkCmdCopyBuffer(commands, junk_.handle, target, 1, &region);
  });
  if (executed) world_.overwrite(pool.memory->address + region.dstOffset, region.size);
}

void RandomProgram::replacePool() {
  doing = "new pool";
  Pool& pool = anyPool();
  world_.overwrite(pool.memory->address, kPoolBytes);
  pool.buffer.reset();
  pool.memory->destroy();
  if (below(2) == 0) {
    // The old bytes are still there.
    pool.buffer = std::make_unique<kit::BareBuffer>(program_.device, kPoolBytes, kit::kAnyUse);
    pool.buffer->bind(pool.memory->memory, pool.memory->offset);
    return;
  }
  if (below(2) == 0) pool.memory.reset();
  pool.memory = std::make_unique<kit::Buffer>(program_.device, kPoolBytes, kit::kAnyUse);
}

void RandomProgram::buildTopLevel() {
  doing = "TLAS build";
  std::vector<Link> links;
  for (uint32_t i = 0; i < kInstances; ++i) {
    uint64_t address = pick(Kind::kBottomLevel);
    if (const Object* bottomLevel = world_.find(address, Kind::kBottomLevel)) {
      const Link link = {address, bottomLevel->identity};
      // Most BLAS are stale before long, and would leave few builds correct.
      if (!world_.isSound(link) && below(6) != 0) address = 0;
      if (address != 0) links.push_back(link);
      faulty_ = faulty_ || (address != 0 && !world_.isSound(link));
    }
    scene_.set(i, address);
  }
  if (execute([&] { scene_.topLevel.build(program_.commands); })) instances_ = links;
}

void RandomProgram::trace() {
  doing = "trace";
  if (!instances_) return;
  faulty_ = !std::ranges::all_of(*instances_, [&](Link link) { return world_.isSound(link); });
  execute([&] { scene_.recordTrace(); });
}

bool RandomProgram::step() {
  reserved_.clear();
  faulty_ = false;
  const uint64_t roll = below(100);
  roll < 20   ? buildFromTriangles(Kind::kCluster)
  : roll < 28 ? buildFromTriangles(Kind::kTemplate)
  : roll < 38 ? instantiate()
  : roll < 58 ? buildBottomLevel()
  : roll < 70 ? move()
  : roll < 80 ? transfer()
  : roll < 81 ? replacePool()
  : roll < 90 ? buildTopLevel()
              : trace();
  return faulty_;
}

}  // namespace clasp::test
