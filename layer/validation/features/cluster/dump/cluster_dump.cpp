#include "validation/features/cluster/dump/cluster_dump.h"

#include "spirv/validation/features/cluster.h"
#include "validation/features/cluster/dump/mesh_file.h"
#include "validation/features/cluster/dump/record_lines.h"

namespace clasp::validation {

static_assert(sizeof(CapturedRecord) == kCapturedRecordBytes);

void planDump(const Dumps& dumps, const CommandBuffer& buffer, Recorder& recorder, BuildArguments& arguments) {
  arguments.dumps = dumps.wants(buffer, recorder.command());
  if (arguments.dumps == 0) return;
  arguments.dumpArea = dumps.areaAddress();
  const uint64_t threads = uint64_t{arguments.described.maxCount} * kGroupSize;
  recorder.before.add({kCaptureShader, kChooseBefore}, 1);
  recorder.before.add({kCaptureShader, kCaptureBefore}, threads);
  recorder.after.add({kCaptureShader, kChooseAfter}, 1);
  recorder.after.add({kCaptureShader, kCaptureAfter}, threads);
}

void dumpBuild(const CheckedCommand& command, DumpFile& file) {
  const size_t records = std::min<size_t>(file.capture.records, file.data.size() / kCapturedRecordBytes);
  const auto payload = file.data.subspan(records * kCapturedRecordBytes);
  const CapturedBuild build = {command.argumentsAs<BuildArguments>().described,
                               file.capture,
                               {reinterpret_cast<const CapturedRecord*>(file.data.data()), records},
                               {reinterpret_cast<const uint32_t*>(payload.data()), payload.size() / sizeof(uint32_t)}};
  file.contentsCut = build.cutPayloads();
  writeRecordLines(file, build);
  const MeshFile mesh(build);
  if (!mesh.empty()) file.writeBeside(".ply", [&](std::ostream& out) { mesh.write(out); });
}

}  // namespace clasp::validation
