#include "validation/features/barriers/hazards.h"

#include <format>

#include "validation/report/phrases.h"

namespace clasp::validation {
namespace {

constexpr uint32_t kMostMessages = 3;

uint64_t endOf(const Access& access) { return access.extent.address + access.extent.bytes; }
uint32_t subjectOf(const Access& access) { return access.what & (kThroughSlot - 1); }

bool surelyWrites(const Access* access) {
  return access != nullptr && access->writes && (access->what & kTouchDisputed) == 0;
}

bool isDisputed(const Clash& clash) {
  return clash.second != nullptr && !surelyWrites(clash.first) && !surelyWrites(clash.second);
}

/// Both lists are sorted, so each access is held only against those of the other that start inside it.
std::optional<Clash> findOverlap(Node& one, Node& other) {
  std::array<Node*, 2> nodes = {&one, &other};
  std::array<std::span<const Access>, 2> rest = {one.accesses, other.accesses};
  std::optional<Clash> found;
  while (!rest[0].empty() && !rest[1].empty()) {
    const size_t side = rest[0].front().extent.address <= rest[1].front().extent.address ? 0 : 1;
    const Access& earlier = rest[side].front();
    for (const Access& later : rest[1 - side]) {
      if (later.extent.address >= endOf(earlier)) break;
      const uint64_t address = earlier.writes || later.writes ? firstClash(earlier.extent, later.extent) : 0;
      if (address == 0) continue;
      const uint64_t bytes = std::min(endOf(earlier), endOf(later)) - address;
      found.emplace(*nodes[side], &earlier, *nodes[1 - side], &later, address, bytes);
      if (!isDisputed(*found)) return found;
    }
    rest[side] = rest[side].subspan(1);
  }
  return found;
}

std::optional<Clash> findByLedger(Node& user, Node& earlier) {
  if (earlier.serial == 0) return std::nullopt;
  const auto found = std::ranges::find(user.accesses, earlier.serial, &Access::other);
  if (found == user.accesses.end()) return std::nullopt;
  return Clash{user, &*found, earlier, nullptr, found->extent.address, found->extent.bytes};
}

struct Side {
  const Node& node;
  const Access* access;
  bool writes;

  std::string title() const {
    const std::string name = node.noun != nullptr ? std::format("{} #{}", node.noun, node.number) : node.name;
    return node.label[0] != '\0' ? std::format("{} \"{}\"", name, node.label.data()) : name;
  }

  std::string member() const {
    if (access->member != nullptr) return access->member;
    const bool instances = subjectOf(*access) == kInstanceReference || subjectOf(*access) == kInstanceMember;
    const std::string record =
        std::format("{}[{}]", instances ? "instances" : "pCommandInfos->srcInfosArray", access->record);
    const uint64_t subject = packSubject(access->what & 0xFF, access->what >> kTouchIndexShift, 0, 0);
    std::string text = describeSubject(subject, record);
    text[0] = static_cast<char>(std::tolower(text[0]));
    return text;
  }

  std::string deed() const {
    if (node.role == Node::kShaderProbe) return title() + " has a shader that was seen to change it";
    if (access == nullptr && node.role != Node::kTraceProbe && !writes) return title() + " uses an object there";
    const char* verb = writes ? "writes" : "reads";
    return access != nullptr ? std::format("{} {} it as {}", title(), verb, member())
                             : std::format("{} {} it", title(), verb);
  }

  const char* stage() const {
    static constexpr std::array kNames = {"ACCELERATION_STRUCTURE_BUILD_BIT_KHR", "TRANSFER_BIT",
                                          "RAY_TRACING_SHADER_BIT_KHR", "COMPUTE_SHADER_BIT", "ALL_GRAPHICS_BIT"};
    return kNames.at(node.stage);
  }

  const char* accessMask() const {
    if (node.stage == kTransferStage) return writes ? "TRANSFER_WRITE_BIT" : "TRANSFER_READ_BIT";
    if (node.role == Node::kShaderProbe) return "SHADER_WRITE_BIT";
    if (writes) return "ACCELERATION_STRUCTURE_WRITE_BIT_KHR";
    if (access == nullptr || access->other != 0) return "ACCELERATION_STRUCTURE_READ_BIT_KHR";
    const bool isArgument = access->member == nullptr && subjectOf(*access) < kOperandCount;
    return isArgument                  ? "INDIRECT_COMMAND_READ_BIT"
           : node.stage == kBuildStage ? "SHADER_READ_BIT"
                                       : "ACCELERATION_STRUCTURE_READ_BIT_KHR";
  }
};

std::string cure(const Side& earlier, const Side& later) {
  if (earlier.node.queue != later.node.queue) {
    return std::format(
        "They are on different queues: signal a semaphore after one at VK_PIPELINE_STAGE_{}, and wait "
        "for it before the other at VK_PIPELINE_STAGE_{}.",
        earlier.stage(), later.stage());
  }
  // Reading needs only to have finished.
  const auto mask = [&](const Side& side) {
    return earlier.writes ? std::format("VK_ACCESS_{}", side.accessMask()) : "0";
  };
  return std::format(
      "Add a barrier between them with srcStageMask VK_PIPELINE_STAGE_{}, srcAccessMask {}, dstStageMask "
      "VK_PIPELINE_STAGE_{} and dstAccessMask {}.",
      earlier.stage(), mask(earlier), later.stage(), mask(later));
}

}  // namespace

void prepareAccesses(ValidatedDevice& device, Node& node) {
  if (std::exchange(node.isSorted, true)) return;
  for (Access& access : node.accesses) {
    if (access.buffer == VK_NULL_HANDLE) continue;
    const AddressRange range = device.buffers.rangeOf(std::exchange(access.buffer, VK_NULL_HANDLE),
                                                      access.extent.address, access.extent.bytes);
    access.extent = {range.address, range.size};
  }
  std::erase_if(node.accesses, [](const Access& access) { return access.extent.address == 0; });
  std::ranges::sort(node.accesses, {}, [](const Access& access) { return access.extent.address; });
}

std::optional<Clash> findClash(ValidatedDevice& device, Node& one, Node& other) {
  prepareAccesses(device, one);
  prepareAccesses(device, other);
  const std::optional<Clash> overlap = findOverlap(one, other);
  if (overlap && !isDisputed(*overlap)) return overlap;
  return findByLedger(one, other).or_else([&] { return findByLedger(other, one); }).or_else([&] { return overlap; });
}

void reportClash(ValidatedDevice& device, const Clash& clash) {
  const bool probesTraces = clash.one.role == Node::kTraceProbe;
  // A trace probe's access is what the trace reads. Otherwise one that only the ledger saw wrote whatever this reads.
  const Side one = {clash.one, probesTraces ? nullptr : clash.first, probesTraces || clash.first->writes};
  const Side other = {clash.other, probesTraces ? clash.first : clash.second,
                      clash.second != nullptr ? clash.second->writes : !one.writes};
  const bool inOrder = one.node.order < other.node.order;
  const Side& earlier = inOrder ? one : other;
  const Side& later = inOrder ? other : one;
  const bool hasBarrier = later.node.follows(earlier.node, Clock::kAnyStage);
  // An object's last user may have read it or written it, and the barrier for a write serves for both.
  const Side source = {earlier.node, earlier.access,
                       earlier.writes || (earlier.access == nullptr && earlier.node.role == Node::kBuild)};

  Finding finding = {isDisputed(clash) ? kFaultBarrierForSizes
                     : hasBarrier      ? kFaultBarrierStages
                                       : kFaultBarrierMissing,
                     {clash.address, clash.bytes}};
  finding.quiet = ++(inOrder ? clash.other : clash.one).messages > kMostMessages;
  finding.text = std::format("First {}. Then {}. {}", earlier.deed(), later.deed(), cure(source, later));
  Site site = device.siteOf(later.node.name);
  if (later.node.label[0] != '\0') site.labels.push_back({later.node.label.data()});
  device.reporter.post({&finding, 1}, site);
}

}  // namespace clasp::validation
