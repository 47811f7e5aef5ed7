#pragma once

#include <map>
#include <string>
#include <vector>

namespace clasp {

/// One layer's lines of vk_layer_settings.txt, keyed in lower case. The utility library silently passes over a line
/// with a byte order mark, a key in another case, or a typing mistake; this second reading finds them.
std::map<std::string, std::string> readSettingsFile(const std::string& layerKey, std::vector<std::string>& problems);

}  // namespace clasp
