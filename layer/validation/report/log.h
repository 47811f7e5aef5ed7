#pragma once

#include <string>

#include "base/os/os.h"

namespace clasp::validation {

/// Where `log_filename` sends printed messages.
class Log {
 public:
  /// On failure the log stays on standard output.
  std::error_code open(const std::string& name);
  bool isFile() const { return file_.isOpen(); }
  void write(const std::string& text) const;

 private:
  os::AppendFile file_;
  bool toStandardError_ = false;
};

}  // namespace clasp::validation
