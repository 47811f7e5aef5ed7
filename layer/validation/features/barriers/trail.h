#pragma once

#include <vector>

#include "track/commands/command_buffer.h"
#include "validation/features/barriers/timeline.h"
#include "vk/vulkan_util.h"

namespace clasp::validation {

/// What a command buffer has recorded that bears on order. It is replayed at each submit.
class Trail final : public CommandBufferPart {
 public:
  struct Step {
    enum Kind : uint8_t {
      kBarrier,
      /// More of the same barrier command.
      kAlso,
      kSetEvent,
      kResetEvent,
      kWaitEvent,
      kSecondary,
      /// A transfer or a KHR build, whose ranges follow.
      kCommand,
      kRange,
      /// `start` is an index into CheckedCommands::commands, and `handle` the shader that it watches, if any.
      kChecked,
      kTrace,
      /// `start` is 1 if it is watched.
      kDispatch,
    };

    Kind kind;
    Dependency stages{};
    bool writes = false;
    Labels::Mark labels = 0;
    const char* name = nullptr;
    /// An event, a command buffer, a shader, or the buffer that a range is an offset into.
    uint64_t handle = 0;
    uint64_t start = 0;
    /// From packRoom().
    uint64_t bytes = 0;
  };

  static constexpr uint32_t kMostProbes = 64;

  explicit Trail(const CommandBuffer& owner) : buffer(owner) {}

  void reset() noexcept override {
    steps.clear();
    isWhole = true;
    wasSubmitted = false;
    tracesAwaited = 0;
    probes = 0;
    renderPass = {};
  }

  void execute(const CommandBuffer& secondary) noexcept override {
    add({.kind = Step::kSecondary, .labels = buffer.labels.mark(), .handle = handleBits(secondary.handle)});
    tracesAwaited = 0;
  }

  /// Inlined, so that the step is put together in its place and not copied there.
  [[gnu::always_inline]] void add(const Step& step) noexcept {
    if (steps.size() != steps.capacity() || grow()) steps.emplace_back() = step;
  }

  void addBarrier(Dependency dependency, Step::Kind kind = Step::kBarrier) noexcept {
    add({kind, dependency});
    if ((dependency.destinations & bitOf(kBuildStage)) != 0) tracesAwaited |= dependency.sources;
  }

  const CommandBuffer& buffer;
  std::vector<Step> steps;
  /// False if a step was lost for lack of memory.
  bool isWhole = true;
  bool wasSubmitted = false;
  /// The stages at which every earlier trace on the queue is ordered before the next build.
  Stages tracesAwaited = 0;
  uint32_t probes = 0;
  /// The subpass dependencies of the latest render pass, as one.
  Dependency renderPass{};

 private:
  [[gnu::cold]] bool grow() noexcept {
    const bool grown = attempt([&] { steps.reserve(2 * steps.size() + 1); });
    isWhole = isWhole && grown;
    return grown;
  }
};

using Step = Trail::Step;

}  // namespace clasp::validation
