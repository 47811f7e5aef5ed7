#include "validation/dump/dumps.h"

#include <format>

#include "validation/dump/dump_file.h"

namespace clasp::validation {
namespace {

std::atomic<uint32_t> devicesThatDump;

void say(ValidatedDevice& device, uint32_t fault, const std::string& text, const Site& site) {
  const Finding finding = {fault, {}, text};
  device.reporter.post({&finding, 1}, site);
}

}  // namespace

Dumps::Dumps(ValidatedDevice& host)
    : Feature(host),
      selection_(host.settings.dumpBuilds),
      // A program may change its working folder later.
      folder_(absolute(os::pathFromUtf8(host.settings.dumpFolder))),
      ordinal_(++devicesThatDump),
      // The rest of the budget is for the checks themselves.
      bytes_(static_cast<uint32_t>(std::min(uint64_t{host.settings.dumpLimit} << 20, host.checks->budget / 8))),
      memory_(GpuContext::of(host).memory.allocate(Heap::kReadback, bytes_)) {
  create_directories(folder_);
  area() = {.bytes = bytes_, .used = sizeof(CaptureArea)};
  Monitor& monitor = device.checks->monitor;
  monitor.finished.subscribe(
      [this](VkQueue /*queue*/, const Execution& execution, uint32_t /*findings*/) { collect(execution); });
  device.require<QueueEvents>().deviceLost.subscribe([&, this](const char* /*command*/) {
    attempt([&] {
      monitor.visitUnfinished([&](std::span<const Execution> unfinished) {
        for (const Execution& execution : unfinished) collect(execution);
      });
    });
    device.reporter.deliver();
  });
}

uint32_t Dumps::wants(const CommandBuffer& buffer, const CommandTraits& command) const {
  std::vector<Label> labels;
  buffer.labels.appendTo(labels, buffer.labels.mark());
  if (selection_.names(command.number, labels)) return kDumpAlways;
  return !selection_.wantsFindings() ? 0 : command.hostFindings != 0 ? kDumpAlways : kDumpWithFindings;
}

void Dumps::collect(const Execution& execution) noexcept {
  const CheckedCommand& command = execution.command();
  if (!command.isBuild()) return;
  const bool done = attempt([&] {
    if (loadFromDevice(area().refused) != 0 && !std::exchange(saidFull_, true)) {
      say(device, kFaultDumpCut,
          std::format("Later builds are not dumped: the limit of {} builds or {} MiB (dump_limit) has been reached.",
                      kMostCaptures, bytes_ >> 20),
          device.siteOf(command.name));
    }
    for (uint32_t slot = 0; slot < std::min(loadFromDevice(area().captures), kMostCaptures); ++slot) {
      if (written_[slot] || loadFromDevice(area().directory[slot].state) == 0) continue;
      const Capture capture = area().directory[slot];
      if (capture.number != command.number || capture.execution != execution.number) continue;
      written_[slot] = true;
      // After a device loss the memory may hold anything.
      if (capture.offset % 8 == 0 && uint64_t{capture.offset} + capture.bytes <= bytes_) write(capture, execution);
    }
  });
  if (!done) device.reporter.noteLostFinding();
}

void Dumps::write(const Capture& capture, const Execution& execution) const {
  const Site site = execution.site();
  const std::string stem =
      std::format("build-{}.run-{}.pid-{}-{}", capture.number, capture.execution, os::processId(), ordinal_);
  DumpFile file(folder_ / stem, capture, {memory_.as<std::byte>() + capture.offset, capture.bytes}, site);
  try {
    execution.command().kind->dump(execution.command(), file);
    say(device, kFaultDumped, os::toUtf8(file.close()), site);
  } catch (const std::system_error& error) {
    return say(device, kFaultDumpFailed, error.what(), site);
  }
  if (capture.records == capture.readable && file.contentsCut == 0) return;
  say(device, kFaultDumpCut,
      std::format("The dump has {} of {} records, and lacks the triangles or references of {} of those: one build may "
                  "take a quarter of {} MiB (dump_limit).",
                  capture.records, capture.readable, file.contentsCut, bytes_ >> 20),
      site);
}

void startDumps(ValidatedDevice& device) {
  if (device.settings.dumpFolder.empty()) return;
  try {
    if (device.checks == nullptr) throw std::runtime_error("it needs device checks");
    device.require<Dumps>();
  } catch (const std::runtime_error& error) {
    say(device, kFaultDumpFailed, error.what(), device.siteOf("vkCreateDevice"));
    device.reporter.deliver();
  }
}

}  // namespace clasp::validation
