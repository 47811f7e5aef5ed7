#pragma once

#include <unordered_map>
#include <vector>

#include "base/handle_map.h"
#include "validation/engine/checked_commands.h"

namespace clasp::validation {

/// Compute shaders that have run with nothing to order them before a build. A shader writes through addresses that
/// nobody declares, so its next dispatches are watched. One that changes nothing of the build's then rests, for longer
/// each time. Only isWatched() may be called without the caller's lock.
class Suspects {
 public:
  /// Takes a pipeline or a shader object.
  bool isWatched(uint64_t shader) const { return watched_.find(shader); }

  /// Returns whether it was being watched already.
  bool accuse(uint64_t shader, uint64_t submit);
  void noteProbe(uint64_t shader, uint64_t submit);
  /// A range that only the device knew the build to read.
  void remember(uint64_t shader, const Use& use);
  std::span<const Use> rangesOf(uint64_t shader) { return all_[shader].ranges; }
  /// Returns in how many submits it has been caught.
  uint32_t convict(uint64_t shader, uint64_t submit);
  void forget(uint64_t shader);

 private:
  struct Suspect {
    uint32_t probesLeft = 0;
    uint32_t convictions = 0;
    uint64_t lastProbe = 0;
    uint64_t lastConviction = 0;
    uint64_t restsUntil = 0;
    uint64_t rest = 64;
    std::vector<Use> ranges;
  };

  std::unordered_map<uint64_t, Suspect> all_;
  HandleMap<bool> watched_;
};

}  // namespace clasp::validation
