#include "vk/settings/settings_file.h"

#include <filesystem>
#include <format>
#include <fstream>

#include "base/os/os.h"
#include "base/text.h"

namespace clasp {
namespace {

/// Such as `clasp.device_checks`, by analogy with the variables.
bool isMeantForClasp(const std::string& key) {
  if (key.contains("clasp_cluster_validation") || key.contains("clasp_cluster_simulator")) return false;
  return key.starts_with("clasp") || key.starts_with("vk_clasp") || key.starts_with("cluster_validation");
}

}  // namespace

std::filesystem::path findSettingsFile(std::vector<std::string>& problems) {
  if (std::filesystem::path path = os::vkconfigSettingsFile(); !path.empty()) return path;
  constexpr const char* kName = "vk_layer_settings.txt";
  std::error_code ignored;
  const std::filesystem::path named = os::pathFromUtf8(os::environment("VK_LAYER_SETTINGS_PATH"));
  if (exists(named, ignored)) return is_directory(named, ignored) ? named / kName : named;
  if (!named.empty()) {
    problems.push_back(std::format("VK_LAYER_SETTINGS_PATH is {}, which does not exist.", os::toUtf8(named)));
  }
  return std::filesystem::current_path(ignored) / kName;
}

std::map<std::string, std::string> readSettingsFile(const std::filesystem::path& path, const std::string& layerKey,
                                                    std::vector<std::string>& problems) {
  const std::string prefix = layerKey + ".";
  std::map<std::string, std::string> values;
  std::ifstream file(path, std::ios::binary);
  int number = 0;
  for (std::string whole; std::getline(file, whole);) {
    ++number;
    if (whole.find('\0') != std::string::npos) {
      problems.push_back(std::format("{} is not UTF-8 text (UTF-16?), so it is ignored.", os::toUtf8(path)));
      return {};
    }
    const std::string_view text = trim(whole);
    if (text.find('\r') != std::string::npos) {
      problems.push_back(std::format("{} ends lines with a bare carriage return: use LF or CRLF.", os::toUtf8(path)));
      return {};
    }
    std::string_view line = text.substr(0, text.find('#'));
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    const size_t equals = line.find('=');
    const std::string key = lowerCase(trim(line.substr(0, equals)));
    if (!key.contains(layerKey) && !isMeantForClasp(key)) continue;
    if (equals == std::string::npos || !key.starts_with(prefix)) {
      problems.push_back(
          std::format("Line {} of {} is ignored: write it as {}KEY = VALUE.", number, os::toUtf8(path), prefix));
    } else {
      values[key.substr(prefix.size())] = trim(line.substr(equals + 1));
    }
  }
  return values;
}

}  // namespace clasp
