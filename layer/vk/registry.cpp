#include "vk/registry.h"

#include <algorithm>

namespace clasp::registry {

#include "registry_tables.inc"

const char* Enumerant::name() const { return &kTexts[nameAt]; }
const char* Enumerant::providers() const { return &kTexts[providersAt]; }

const Enumerant* find(std::span<const Enumerant> table, uint32_t value) {
  const auto found = std::ranges::lower_bound(table, value, {}, &Enumerant::value);
  return found != table.end() && found->value == value ? &*found : nullptr;
}

}  // namespace clasp::registry
