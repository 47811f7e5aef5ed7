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
      environmentPrefix_(environmentPrefix),
      file_(findSettingsFile()),
      programHasSettings_(vkuFindLayerSettingsCreateInfo(&info) != nullptr) {
  fileValues_ = readSettingsFile(file_, layerKey_, problems_);
  vkuCreateLayerSettingSet(layerName, vkuFindLayerSettingsCreateInfo(&info), nullptr, nullptr, &set_);
  vkuSetLayerSettingCompatibilityNamespace(set_, environmentPrefix);
}

SettingReader::~SettingReader() { vkuDestroyLayerSettingSet(set_, nullptr); }

std::optional<SettingReader::Given> SettingReader::lookUp(const char* key) const {
  const std::string vendorless = layerKey_.substr(layerKey_.find('_') + 1);
  for (const std::string& scope : {environmentPrefix_ + "_", layerKey_ + "_", vendorless + "_", std::string()}) {
    const std::string variable = upperCase("VK_" + scope + key);
    if (std::string value = os::environment(variable); !value.empty()) {
      return Given{std::move(value), "the variable " + variable};
    }
  }
  const std::string file = "the file " + os::toUtf8(file_);
  if (const auto line = fileValues_.find(key); line != fileValues_.end() && !line->second.empty()) {
    return Given{line->second, file};
  }
  if (vkuHasLayerSetting(set_, key) == VK_FALSE) return std::nullopt;
  std::vector<std::string> values;
  vkuGetLayerSettingValues(set_, key, values);
  return Given{join(values, ","), programHasSettings_ ? "the program's own VkLayerSettingsCreateInfoEXT" : file};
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
  if (!flags.empty()) value = std::move(flags);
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
