#pragma once

#include <fstream>

#include "base/os/os.h"

namespace clasp::runner {

/// These throw std::system_error, naming the file.
inline std::ofstream create(const std::filesystem::path& path, std::ios::openmode mode = std::ios::trunc) {
  std::ofstream file(path, mode | std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + os::toUtf8(path));
  return file;
}

inline void finish(std::ofstream& file, const std::string& path) {
  if (file.is_open() && !file.flush()) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace clasp::runner
