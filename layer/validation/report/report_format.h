// What the layer and vkclasp agree on. docs/report-format.md describes the lines.
#pragma once

#include "base/os/os.h"
#include "base/text.h"

namespace clasp {

inline constexpr int kReportVersion = 1;

/// A layer that cannot write the report deletes the file of this suffix beside it, which needs no disk space.
inline constexpr const char* kIntactMarkerSuffix = ".intact";

/// The library through which vkclasp hears Khronos' layer. Its messenger is not one of the program's.
inline constexpr const char* kListenerLibrary = "vkclasp_listener";

/// One run of vkclasp. It is not a setting, so nothing that changes report_file can hide a process from it.
struct Run {
  /// The report and the folder of each run that a process is under, with a tab after each.
  static constexpr const char* kVariable = "VKCLASP_RUNS";
  /// A file in the folder, named PID-RANDOM, that holds a device's count of submitted checks with no result yet.
  static constexpr const char* kPendingExtension = ".pending";

  static std::vector<Run> enclosing() {
    const std::vector<std::string> paths = split(os::environment(kVariable), "\t");
    std::vector<Run> runs;
    for (size_t i = 0; i + 1 < paths.size(); i += 2) runs.push_back({paths[i], os::pathFromUtf8(paths[i + 1])});
    // A process can outlive its run.
    std::error_code absent;
    std::erase_if(runs, [&](const Run& run) { return !exists(run.folder, absent); });
    return runs;
  }

  /// Where the report is unless the user keeps it.
  std::filesystem::path defaultReport() const { return folder / "report.jsonl"; }
  std::filesystem::path intactMarker() const { return defaultReport().concat(kIntactMarkerSuffix); }
  /// Each process that has loaded the layer holds this file until it ends.
  std::filesystem::path lock() const { return folder / "processes"; }
  /// A byte for each instance, which shows if the report has lost lines.
  std::filesystem::path instances() const { return folder / "instances"; }

  std::string report;
  std::filesystem::path folder;
};

}  // namespace clasp
