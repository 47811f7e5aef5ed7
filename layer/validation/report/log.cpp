#include "validation/report/log.h"

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <vector>

#include "base/handle_map.h"
#include "base/text.h"

namespace clasp::validation {
namespace {

/// A process's second instance must not erase what its first one logged.
bool isFirstUse(const std::string& name) {
  struct Used {
    std::mutex mutex;
    std::vector<std::string> names;
  };
  static Immortal<Used> used;
  const std::lock_guard lock(used->mutex);
  if (std::find(used->names.begin(), used->names.end(), name) != used->names.end()) return false;
  used->names.push_back(name);
  return true;
}

}  // namespace

std::error_code Log::open(const std::string& name) {
  toStandardError_ = lowerCase(name) == "stderr";
  if (toStandardError_ || lowerCase(name) == "stdout") return {};
  const std::filesystem::path path = os::pathFromUtf8(name);
  std::error_code absent;
  if (isFirstUse(name)) std::filesystem::resize_file(path, 0, absent);
  return file_.open(path);
}

void Log::write(const std::string& text) const {
  if (isFile() && !file_.append(text)) return;
  FILE* stream = toStandardError_ ? stderr : stdout;
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

}  // namespace clasp::validation
