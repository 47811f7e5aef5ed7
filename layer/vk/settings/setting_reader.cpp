#include "vk/settings/setting_reader.h"

#include <format>
#include <span>

#include "base/os/os.h"
#include "base/text.h"
#include "vk/settings/settings_file.h"

namespace clasp {
namespace {

constexpr std::string_view kPadding = " \t\r\n\"'";

template <typename Value>
std::vector<std::string> textsOf(const VkLayerSettingEXT& setting) {
  std::vector<std::string> texts;
  for (const Value& value : std::span(static_cast<const Value*>(setting.pValues), setting.valueCount)) {
    if constexpr (std::is_pointer_v<Value>) {
      texts.emplace_back(value != nullptr ? value : "");
    } else {
      texts.push_back(std::to_string(value));
    }
  }
  return texts;
}

std::vector<std::string> valuesOf(const VkLayerSettingEXT& setting) {
  if (setting.pValues == nullptr) return {};
  switch (setting.type) {
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT: {
      std::vector<std::string> texts = textsOf<VkBool32>(setting);
      for (std::string& text : texts) text = text == "0" ? "false" : "true";
      return texts;
    }
    case VK_LAYER_SETTING_TYPE_INT32_EXT: return textsOf<int32_t>(setting);
    case VK_LAYER_SETTING_TYPE_INT64_EXT: return textsOf<int64_t>(setting);
    case VK_LAYER_SETTING_TYPE_UINT32_EXT: return textsOf<uint32_t>(setting);
    case VK_LAYER_SETTING_TYPE_UINT64_EXT: return textsOf<uint64_t>(setting);
    case VK_LAYER_SETTING_TYPE_FLOAT32_EXT: return textsOf<float>(setting);
    case VK_LAYER_SETTING_TYPE_FLOAT64_EXT: return textsOf<double>(setting);
    case VK_LAYER_SETTING_TYPE_STRING_EXT: return textsOf<const char*>(setting);
    default: return {};
  }
}

}  // namespace

SettingReader::SettingReader(const char* layerName, const char* environmentPrefix, const VkInstanceCreateInfo& info)
    : layerKey_(lowerCase(std::string_view(layerName).substr(std::string_view("VK_LAYER_").size()))),
      environmentPrefix_(environmentPrefix) {
  file_ = findSettingsFile(problems_);
  fileValues_ = readSettingsFile(file_, layerKey_, problems_);
  for (const auto* list = vkuFindLayerSettingsCreateInfo(&info); list != nullptr;
       list = vkuNextLayerSettingsCreateInfo(list)) {
    for (const VkLayerSettingEXT& setting : std::span(list->pSettings, list->settingCount)) {
      if (setting.pLayerName == std::string_view(layerName)) {
        programValues_.emplace(setting.pSettingName, join(valuesOf(setting), ","));
      }
    }
  }
}

std::optional<SettingReader::Given> SettingReader::lookUp(const char* key) const {
  const std::string vendorless = layerKey_.substr(layerKey_.find('_') + 1);
  for (const std::string& scope : {environmentPrefix_ + "_", layerKey_ + "_", vendorless + "_", std::string()}) {
    const std::string variable = upperCase("VK_" + scope + key);
    if (std::string value = os::environment(variable); !value.empty()) {
      return Given{std::move(value), "the variable " + variable};
    }
  }
  if (const auto line = fileValues_.find(key); line != fileValues_.end() && !line->second.empty()) {
    return Given{line->second, "the file " + os::toUtf8(file_)};
  }
  const auto own = programValues_.find(key);
  if (own == programValues_.end()) return std::nullopt;
  return Given{own->second, "the program's own VkLayerSettingsCreateInfoEXT"};
}

std::string SettingReader::rawText(const char* key) {
  read_.insert(key);
  const std::optional<Given> given = lookUp(key);
  if (!given || trim(given->value, kPadding).empty()) return "";
  return given_.insert_or_assign(key, Given{std::string(trim(given->value, kPadding)), given->source})
      .first->second.value;
}

std::vector<std::string> SettingReader::items(const char* key) {
  std::vector<std::string> words = split(rawText(key), ",;: \t\r\n\"'");
  if (words.empty()) given_.erase(key);
  return words;
}

const SettingReader::Given* SettingReader::given(const std::string& key) const {
  const auto found = given_.find(key);
  return found != given_.end() ? &found->second : nullptr;
}

void SettingReader::reject(std::string_view key, std::string_view text, std::string_view expected) {
  rejected_.emplace(key);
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
  // With every flag unticked, vkconfig writes the key and no value.
  const bool noneTicked = flags.empty() && fileValues_.contains(key);
  if (noneTicked) given_[key] = {"", "the file " + os::toUtf8(file_)};
  if (noneTicked || !flags.empty()) value = std::move(flags);
}

void SettingReader::readList(const char* key, std::vector<std::string>& value) { value = items(key); }

void SettingReader::readPath(const char* key, std::string& value) {
  if (std::string path = rawText(key); !path.empty()) value = std::move(path);
}

void SettingReader::rejectUnreadKeys() {
  for (const auto& [key, text] : fileValues_) {
    if (read_.contains(key)) continue;
    problems_.push_back(std::format("The settings file sets {}.{:.80}, but there is no such setting.", layerKey_, key));
  }
}

}  // namespace clasp
