#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace clasp {

/// The one file that layers read, which may not exist.
std::filesystem::path findSettingsFile(std::vector<std::string>& problems);

/// One layer's lines of vk_layer_settings.txt, keyed in lower case. The utility library silently passes over a line
/// with a byte order mark, a key in another case, or a typing mistake; this reading finds them.
std::map<std::string, std::string> readSettingsFile(const std::filesystem::path& path, const std::string& layerKey,
                                                    std::vector<std::string>& problems);

}  // namespace clasp
