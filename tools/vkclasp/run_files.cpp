#include "run_files.h"

#include <format>
#include <random>

#include "files.h"
#include "validation/report/report_line.h"

namespace clasp::runner {
namespace {

namespace fs = std::filesystem;

/// Links such as /dev/stdout lead to another file in each process.
bool canBeShared(const fs::path& path) {
  const std::string text = os::toUtf8(path);
  const bool perProcess = is_symlink(path) && (text.starts_with("/dev/") || text.starts_with("/proc/"));
  return is_regular_file(path) && !perProcess && !text.contains('\t');
}

/// A report_file that the user had already set still gets its lines. An enclosing run gets them from the layer.
std::string inheritedReport() {
  const std::string path = os::environment("VK_CLASP_REPORT_FILE");
  return std::ranges::contains(Run::enclosing(), path, &Run::report) ? "" : path;
}

}  // namespace

RunFiles::RunFiles(const std::string& kept) : copyPath_(kept.empty() ? inheritedReport() : kept) {
  if (!copyPath_.empty()) copy_ = create(os::pathFromUtf8(copyPath_), kept.empty() ? std::ios::app : std::ios::trunc);
  std::random_device random;
  run_.folder = absolute(fs::temp_directory_path() / std::format("vkclasp-{:08x}{:08x}", random(), random()));
  if (os::toUtf8(run_.folder).contains('\t')) throw std::runtime_error("the temporary folder's path has a tab in it");
  if (!create_directory(run_.folder)) throw std::runtime_error(os::toUtf8(run_.folder) + " already exists");
  fs::permissions(run_.folder, fs::perms::owner_all);
  for (const fs::path& path : {run_.defaultReport(), run_.intactMarker(), run_.lock(), run_.instances()}) create(path);
  run_.report = os::toUtf8(run_.defaultReport());

  // The layer writes straight to a report that is kept, which then has the findings even if vkclasp is killed.
  if (kept.empty()) return;
  if (const fs::path path = absolute(os::pathFromUtf8(kept)); canBeShared(path)) {
    run_.report = os::toUtf8(path);
    copy_.close();
  }
}

RunFiles::~RunFiles() {
  std::error_code ignored;
  remove_all(run_.folder, ignored);
}

void RunFiles::recordUnfinished() const {
  for (const fs::path& path : fs::directory_iterator(run_.folder)) {
    uint64_t count = 0;
    if (path.extension() != Run::kPendingExtension) continue;
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&count), sizeof count);
    if (count == 0) continue;
    os::AppendFile report;
    if (const std::error_code error = report.open(os::pathFromUtf8(run_.report))) throw std::system_error(error);
    ReportLine("unchecked", static_cast<uint32_t>(std::stoul(path.stem().string())))
        .add("reason", kUnfinished)
        .add("count", count)
        .add("routine", false)
        .add("text", "Builds and traces that were submitted, but had not finished when their process or device ended.")
        .writeTo(report);
  }
}

Report RunFiles::collect(const std::vector<std::string>& ignoredIds) const {
  std::string damage;
  uintmax_t instances = 0;
  try {
    instances = file_size(run_.instances());
    recordUnfinished();
  } catch (const std::exception& error) {
    damage = std::format("the run's files cannot be used: {}", error.what());
  }
  std::ifstream lines(os::pathFromUtf8(run_.report), std::ios::binary);
  Report report = readReport(lines, ignoredIds);
  if (report.sum(&Process::instances) < instances) damage = "something emptied or replaced the report, " + run_.report;
  if (!lines.is_open() || !exists(run_.intactMarker())) damage = "the layer could not write the report, " + run_.report;
  if (!damage.empty()) report.damage = damage;
  return report;
}

void RunFiles::copyReport() {
  std::ifstream lines(os::pathFromUtf8(run_.report), std::ios::binary);
  if (copy_.is_open() && lines.peek() != EOF) copy_ << lines.rdbuf();
  finish(copy_, copyPath_);
}

}  // namespace clasp::runner
