#include "simulator/pretend/extensions.h"

#include "base/text.h"
#include "extensions.inc"

namespace clasp::simulator {

bool Extension::adds(std::string_view word) const {
  return std::ranges::any_of(words | std::views::split(' '),
                             [&](auto added) { return std::string_view(added) == word; });
}

const Extension* findExtension(std::string_view name) {
  static constexpr Extension kTable[] = {CLASP_EXTENSION_ROWS};
  const auto lower = [](unsigned char character) { return std::tolower(character); };
  const auto* found = std::ranges::find_if(
      kTable, [&](const Extension& known) { return std::ranges::equal(known.name, name, {}, lower, lower); });
  return found != std::end(kTable) ? found : nullptr;
}

std::span<const FeatureStructure> featureStructures() {
  static constexpr FeatureStructure kTable[] = {CLASP_FEATURE_ROWS};
  return kTable;
}

}  // namespace clasp::simulator
