#include "validation/features/overwrites/overwrites.h"

#include "gpu/injected_memory.h"
#include "spirv/validation/features/overwrites.h"
#include "track/commands/noting.h"

namespace clasp::validation {
namespace {

constexpr const char* kWritesName = "vkEndCommandBuffer";

struct PendingWrites final : CommandBufferPart {
  explicit PendingWrites(const CommandBuffer& /*buffer*/) {}
  void reset() noexcept override { list.clear(); }

  std::vector<Write> list;
  /// Of the latest transfer, once it has a write that matters.
  uint32_t number = 0;
};

Demand demandOfWrites(ValidatedDevice& device, const CheckedCommand& command) {
  const uint64_t bytes = command.argumentsAs<WriteArguments>().ledgerBytes;
  return {.ledgerBytes = bytes, .ledgerCeiling = Ledger::ceilingFor(device.buffers.totals())};
}

constexpr CommandKind kWritesKind = {demandOfWrites};

/// For writes that the ledger will not get.
void giveUp(const CommandBuffer& buffer, std::span<const Write> writes) {
  for (const Write& write : writes) {
    if (write.isStructure != 0 || write.cause == kByCopy) Ledger::noteUnseen(buffer, {write.address, write.bytes});
  }
}

void recordWrites(CommandBuffer& buffer, std::span<Write> writes, Recorder& recorder) {
  WriteArguments arguments = {.count = static_cast<uint32_t>(writes.size())};
  uint64_t structureBytes = 0;
  uint64_t structures = 0;
  for (Write& write : writes) {
    write.firstStripe = arguments.stripes;
    arguments.stripes += static_cast<uint32_t>(divideUp<uint64_t>(write.bytes, kWriteStripeBytes));
    if (write.isStructure == 0) continue;
    ++structures;
    structureBytes += write.bytes;
  }
  const ValidatedDevice& device = ValidatedDevice::of(buffer);
  arguments.ledgerBytes = structureBytes / 64 + structures * Ledger::kLoneObjectBytes;
  const GpuBlock& list = buffer.part<InjectedMemory>().upload(std::max<size_t>(writes.size_bytes(), kArgumentBytes));
  std::ranges::copy(writes, list.as<Write>());
  arguments.list = list.address();
  recorder.before.add(Ledger::beginPass(), 1);
  recorder.before.add({kWritesShader}, arguments.stripes);
  recorder.commit(arguments);
  // Chained at both ends to the stages of the writes, which are all that the program's semaphores need name.
  constexpr Scope kWriters = {VK_PIPELINE_STAGE_TRANSFER_BIT | kBuildAccess.stages, 0};
  Injection(buffer).run(device.checks->startOf(kWriters.stages), recorder.before, kAfterChecks | kWriters);
}

void flush(CommandBuffer& buffer) noexcept {
  std::vector<Write>& pending = buffer.part<PendingWrites>().list;
  if (pending.empty() || !(buffer.acceptsDispatches() || buffer.isProtected)) return;
  // Taken out first, since recording a check flushes.
  std::vector<Write> writes = std::exchange(pending, {});
  const auto plan = [&](Recorder& recorder) { recordWrites(buffer, writes, recorder); };
  CommandTraits command = {.name = kWritesName, .kind = &kWritesKind};
  if (!DeviceChecks::of(buffer.device).record(buffer, command, plan)) giveUp(buffer, writes);
  writes.clear();
  pending = std::move(writes);
}

void noteTransfer(const CommandBuffer& buffer, const TransferRegion& region) {
  uint32_t& number = buffer.part<PendingWrites>().number;
  if (region.isFirst) number = 0;
  if (region.effect == TransferRegion::kRead) return;
  const auto [address, bytes] =
      buffer.device.buffers.whereObjectsMayBe(region.buffer, region.offset, std::max<VkDeviceSize>(region.size, 1));
  if (bytes == 0) return;
  if (number == 0) number = Overwrites::of(buffer.device).number(buffer, region.command);
  const uint32_t cause = region.effect == TransferRegion::kCopied ? kByCopy : kByWrite;
  Overwrites::add(buffer, {.address = address, .bytes = bytes, .number = number, .cause = cause});
  if (region.size == 0) ValidatedDevice::of(buffer).noteGap(kGapTransfer, region.command);
}

constexpr auto kFlush = [](CommandBuffer& buffer, auto... /*arguments*/) { flush(buffer); };

/// Nothing can be added between a suspended render pass instance and the one that resumes it.
constexpr auto kBeginRendering = [](CommandBuffer& buffer, const VkRenderingInfo* info) {
  if ((info->flags & VK_RENDERING_SUSPENDING_BIT) != 0) flush(buffer);
};

constexpr auto kEnd = [](CommandBuffer& buffer) {
  flush(buffer);
  const std::vector<Write>& left = buffer.part<PendingWrites>().list;
  if (!left.empty()) ValidatedDevice::of(buffer).noteGap(kGapTransfer, kWritesName);
};

}  // namespace

Overwrites::Overwrites(ValidatedDevice& host) : Feature(host) {
  device.commandPools.addPart<PendingWrites>();
  device.checks->beforeCheck.subscribe(flush);
  intercept({CLASP_NOTE(CmdExecuteCommands, kFlush), CLASP_NOTE(CmdBeginRendering, kBeginRendering),
             CLASP_NOTE(EndCommandBuffer, kEnd)});
  device.require<MemoryCommands>().transfers.subscribe(noteTransfer);
  hookStructures();
}

uint32_t Overwrites::number(const CommandBuffer& buffer, const char* noun) noexcept {
  const uint32_t given = ++numbered_ & kNumberMask;
  device.writes.add(given, noun, buffer.labels.innermost(buffer.labels.mark()));
  return given;
}

void Overwrites::add(const CommandBuffer& buffer, const Write& write) noexcept {
  if (write.bytes == 0 || attempt([&] { buffer.part<PendingWrites>().list.push_back(write); })) return;
  ValidatedDevice::of(buffer).noteGap(kGapFailure, kWritesName);
  giveUp(buffer, {&write, 1});
}

void startOverwrites(ValidatedDevice& device) {
  if (device.checks != nullptr) device.require<Overwrites>();
}

}  // namespace clasp::validation
