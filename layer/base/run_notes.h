// How the layers that write no report tell vkclasp what it should say of a run.
#pragma once

#include <format>

#include "base/os/os.h"

namespace clasp::notes {

/// Names a file of lines, each a kind, a space and a text.
inline constexpr const char* kVariable = "VKCLASP_NOTES";

/// A name that `pretend` takes, for something that programs often insist on and this driver lacks.
inline constexpr std::string_view kLacks = "lacks";
/// The use of a pretended extension.
inline constexpr std::string_view kPretence = "pretence";
/// The number of frames after which a process was ended.
inline constexpr std::string_view kEnded = "ended";

/// Does nothing outside a run.
inline void add(std::string_view kind, std::string_view text) {
  const std::string path = os::environment(kVariable);
  os::AppendFile file;
  if (!path.empty() && !file.open(os::pathFromUtf8(path)))
    std::ignore = file.append(std::format("{} {}\n", kind, text));
}

}  // namespace clasp::notes
