#pragma once

#include <vulkan/layer/vk_layer_settings.h>

#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clasp {

/// Reads one layer's settings from the environment, the settings file and VK_EXT_layer_settings, in that order.
/// The utility library's reader turns a malformed value into 0 or false, and on Windows throws in a folder whose name
/// is not ASCII. Here a bad value leaves its default alone and adds one problem.
class SettingReader {
 public:
  struct Given {
    std::string value;
    /// Completes "set by ...".
    std::string source;
  };

  SettingReader(const char* layerName, const char* environmentPrefix, const VkInstanceCreateInfo& info);
  SettingReader(const SettingReader&) = delete;
  SettingReader& operator=(const SettingReader&) = delete;

  void readBool(const char* key, bool& value);
  void readNumber(const char* key, uint32_t& value, uint32_t least, uint32_t most);
  void readFlags(const char* key, std::vector<std::string>& value, std::initializer_list<std::string_view> known);
  void readList(const char* key, std::vector<std::string>& value);
  void readPath(const char* key, std::string& value);
  /// Call last: a key in the file that nothing has read is probably misspelt.
  void rejectUnreadKeys();
  void reject(std::string_view key, std::string_view text, std::string_view expected);

  bool wasGiven(const std::string& key) const { return given_.contains(key) && !rejected_.contains(key); }
  /// A setting that has been read, as it was written. Null if nobody gave it.
  const Given* given(const std::string& key) const;
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  std::optional<Given> lookUp(const char* key) const;
  std::string rawText(const char* key);
  std::vector<std::string> items(const char* key);

  std::string layerKey_;
  std::string environmentPrefix_;
  std::filesystem::path file_;
  std::map<std::string, std::string> programValues_;
  std::map<std::string, std::string> fileValues_;
  std::set<std::string> read_;
  std::map<std::string, Given> given_;
  std::set<std::string> rejected_;
  std::vector<std::string> problems_;
};

}  // namespace clasp
