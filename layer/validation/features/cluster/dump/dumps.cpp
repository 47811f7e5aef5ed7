#include "validation/features/cluster/dump/dumps.h"

#include <format>
#include <fstream>

#include "spirv/validation/features/cluster.h"
#include "validation/features/cluster/dump/mesh_file.h"
#include "validation/features/cluster/dump/record_lines.h"

namespace clasp::validation {
namespace {

static_assert(sizeof(CapturedRecord) == kCapturedRecordBytes);

std::atomic<uint32_t> devicesThatDump;

void say(ValidatedDevice& device, uint32_t fault, const std::string& text, const Site& site) {
  const Finding finding = {fault, {}, text};
  device.reporter.post({&finding, 1}, site);
}

template <typename Write>
void writeFile(const std::filesystem::path& path, Write write) {
  std::ofstream out(path, std::ios::binary);
  write(out);
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), os::toUtf8(path));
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

void Dumps::plan(const CommandBuffer& buffer, Recorder& recorder, BuildArguments& arguments) const {
  std::vector<Label> labels;
  buffer.labels.appendTo(labels, buffer.labels.mark());
  const CheckedCommand& command = recorder.command();
  const bool always =
      selection_.names(command.number, labels) || (selection_.wantsFindings() && command.hostFindings != 0);
  if (!always && !selection_.wantsFindings()) return;
  arguments.dumps = always ? kDumpAlways : kDumpWithFindings;
  arguments.dumpArea = memory_.address();
  const uint64_t threads = uint64_t{arguments.described.maxCount} * kGroupSize;
  recorder.before.add({kCaptureShader, kChooseBefore}, 1);
  recorder.before.add({kCaptureShader, kCaptureBefore}, threads);
  recorder.after.add({kCaptureShader, kChooseAfter}, 1);
  recorder.after.add({kCaptureShader, kCaptureAfter}, threads);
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
      const uint64_t payload = capture.offset + uint64_t{capture.records} * kCapturedRecordBytes;
      // After a device loss the memory may hold anything.
      if (capture.offset % 8 != 0 || payload + uint64_t{capture.payloadWords} * 4 > bytes_) continue;
      const std::byte* start = memory_.as<std::byte>();
      write({command.argumentsAs<BuildArguments>().described,
             capture,
             {reinterpret_cast<const CapturedRecord*>(start + capture.offset), capture.records},
             {reinterpret_cast<const uint32_t*>(start + payload), capture.payloadWords}},
            execution.site());
    }
  });
  if (!done) device.reporter.noteLostFinding();
}

void Dumps::write(const CapturedBuild& build, const Site& site) const {
  const Capture& capture = build.capture;
  const std::string stem =
      std::format("build-{}.run-{}.pid-{}-{}", capture.number, capture.execution, os::processId(), ordinal_);
  const std::filesystem::path lines = folder_ / (stem + ".jsonl");
  const MeshFile mesh(build);
  try {
    writeFile(lines, [&](std::ostream& out) { writeRecordLines(out, build, site); });
    if (!mesh.empty()) writeFile(folder_ / (stem + ".ply"), [&](std::ostream& out) { mesh.write(out); });
  } catch (const std::system_error& error) {
    return say(device, kFaultDumpFailed, error.what(), site);
  }
  say(device, kFaultDumped, os::toUtf8(lines), site);
  if (capture.records == capture.readable && build.cutPayloads() == 0) return;
  say(device, kFaultDumpCut,
      std::format("The dump has {} of {} records, and lacks the triangles or references of {} of those: one build may "
                  "take a quarter of {} MiB (dump_limit).",
                  capture.records, capture.readable, build.cutPayloads(), bytes_ >> 20),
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
