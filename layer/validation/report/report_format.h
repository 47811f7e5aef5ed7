// What the layer and vkclasp agree on. docs/report-format.md describes the lines.
#pragma once

namespace clasp {

inline constexpr int kReportVersion = 1;

/// A layer that cannot write the report deletes the file of this suffix beside it, which needs no disk space.
inline constexpr const char* kIntactMarkerSuffix = ".intact";

}  // namespace clasp
