#include "vk/settings/setting_reader.h"

#include <vulkan/layer/vk_layer_settings.hpp>

#include <format>

#include "base/os/os.h"
#include "base/text.h"
#include "vk/settings/settings_file.h"

namespace clasp {
namespace {

constexpr std::string_view kPadding = " \t\r\n\"'";

}  // namespace

SettingReader::SettingReader(const char* layerName, const char* environmentPrefix, const VkInstanceCreateInfo& info)
    : layerKey_(lowerCase(std::string_view(layerName).substr(std::string_view("VK_LAYER_").size()))),
      environmentPrefix_(environmentPrefix) {
  fileValues_ = readSettingsFile(layerKey_, problems_);
  vkuCreateLayerSettingSet(layerName, vkuFindLayerSettingsCreateInfo(&info), nullptr, nullptr, &set_);
  vkuSetLayerSettingCompatibilityNamespace(set_, environmentPrefix);
}

SettingReader::~SettingReader() { vkuDestroyLayerSettingSet(set_, nullptr); }

std::vector<std::string> SettingReader::rawItems(const char* key) {
  read_.insert(key);
  std::vector<std::string> found;
  if (vkuHasLayerSetting(set_, key) != VK_FALSE) {
    vkuGetLayerSettingValues(set_, key, found);
  } else if (const auto line = fileValues_.find(key); line != fileValues_.end()) {
    found.push_back(line->second);
  }
  return found;
}

std::vector<std::string> SettingReader::items(const char* key) {
  std::vector<std::string> words = split(join(rawItems(key), ","), ",;: \t\r\n\"'");
  if (!words.empty()) given_.insert(key);
  return words;
}

void SettingReader::reject(std::string_view key, std::string_view text, std::string_view expected) {
  given_.erase(std::string(key));
  problems_.push_back(
      std::format("The setting {} is \"{:.80}\", which is not {}. It is ignored.", key, text, expected));
}

void SettingReader::readBool(const char* key, bool& value) {
  const std::string text = join(items(key), ",");
  if (text.empty()) return;
  const std::string word = lowerCase(text);
  if (word == "true" || word == "on") {
    value = true;
  } else if (word == "false" || word == "off") {
    value = false;
  } else if (const auto number = parseInteger(word)) {
    value = *number != 0;
  } else {
    reject(key, text, "true or false");
  }
}

void SettingReader::readNumber(const char* key, uint32_t& value, uint32_t least, uint32_t most) {
  const std::string text = join(items(key), ",");
  if (text.empty()) return;
  const auto number = parseInteger(text);
  if (number && *number >= least && *number <= most) {
    value = static_cast<uint32_t>(*number);
  } else {
    reject(key, text, std::format("a whole number from {} to {}", least, most));
  }
}

void SettingReader::readFlags(const char* key, std::vector<std::string>& value,
                              std::initializer_list<std::string_view> known) {
  std::vector<std::string> flags = items(key);
  for (std::string& flag : flags) {
    const auto* match = std::find_if(known.begin(), known.end(),
                                     [&](std::string_view name) { return lowerCase(name) == lowerCase(flag); });
    if (match == known.end()) return reject(key, join(flags, ","), "a list of " + join(known, ", "));
    flag = *match;
  }
  if (!flags.empty()) value = std::move(flags);
}

void SettingReader::readList(const char* key, std::vector<std::string>& value) { value = items(key); }

void SettingReader::readPath(const char* key, std::string& value) {
  // The library splits every value as a list and forgets the separator, so the original spelling is looked up.
  const std::vector<std::string> pieces = rawItems(key);
  std::string path = join(pieces, ",");
  const std::string otherSpelling = join(pieces, std::string(1, os::kPathListSeparator));
  const std::string vendorless = layerKey_.substr(layerKey_.find('_') + 1);
  for (const std::string& scope : {environmentPrefix_ + "_", layerKey_ + "_", vendorless + "_", std::string()}) {
    if (os::environment(upperCase("VK_" + scope + key)) == otherSpelling) path = otherSpelling;
  }
  if (const auto line = fileValues_.find(key); line != fileValues_.end() && line->second == otherSpelling) {
    path = otherSpelling;
  }
  if (const std::string_view trimmed = trim(path, kPadding); !trimmed.empty()) value = trimmed;
}

void SettingReader::rejectUnreadKeys() {
  for (const auto& [key, text] : fileValues_) {
    if (read_.contains(key)) continue;
    problems_.push_back(std::format("The settings file sets {}.{:.80}, but there is no such setting.", layerKey_, key));
  }
}

}  // namespace clasp
