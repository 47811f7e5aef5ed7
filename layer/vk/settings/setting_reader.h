#pragma once

#include <vulkan/layer/vk_layer_settings.h>

#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clasp {

/// Reads one layer's settings from the environment, the settings file and VK_EXT_layer_settings, in that order.
/// The utility library turns a malformed value into 0 or false, so values are fetched as text and parsed here:
/// a bad one leaves its default alone and adds one problem.
class SettingReader {
 public:
  SettingReader(const char* layerName, const char* environmentPrefix, const VkInstanceCreateInfo& info);
  SettingReader(const SettingReader&) = delete;
  SettingReader& operator=(const SettingReader&) = delete;
  ~SettingReader();

  void readBool(const char* key, bool& value);
  void readNumber(const char* key, uint32_t& value, uint32_t least, uint32_t most);
  void readFlags(const char* key, std::vector<std::string>& value, std::initializer_list<std::string_view> known);
  void readList(const char* key, std::vector<std::string>& value);
  void readPath(const char* key, std::string& value);
  /// Call last: a key in the file that nothing has read is probably misspelt.
  void rejectUnreadKeys();
  void reject(std::string_view key, std::string_view text, std::string_view expected);

  bool wasGiven(const std::string& key) const { return given_.contains(key); }
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  std::vector<std::string> rawItems(const char* key);
  std::vector<std::string> items(const char* key);

  std::string layerKey_;
  std::string environmentPrefix_;
  VkuLayerSettingSet set_ = VK_NULL_HANDLE;
  std::map<std::string, std::string> fileValues_;
  std::set<std::string> read_;
  std::set<std::string> given_;
  std::vector<std::string> problems_;
};

}  // namespace clasp
