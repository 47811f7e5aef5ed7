// The layers that go with this copy of vkclasp, and making them known to the loader.
#pragma once

#include <string>
#include <vector>

#include "base/os/manifests.h"

namespace clasp::runner {

enum class Manifest : uint8_t { kValidation, kSimulator, kListener, kFrames, kImplicitValidation };

/// Throws if it is missing.
std::filesystem::path installed(Manifest manifest);
/// Writes a copy of the manifest that finds its library from `folder`, and returns its path.
std::filesystem::path copyInto(const std::filesystem::path& folder, Manifest manifest);

bool isRegistered(Manifest manifest);
/// These print what they do. Each also removes what another copy of Clasp registered, which would otherwise compete.
void registerLayers();
void unregisterLayers();

}  // namespace clasp::runner
