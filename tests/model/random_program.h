#pragma once

#include <random>

#include "model/world.h"
#include "support/scene.h"

namespace clasp::test {

/// A seeded program of builds, moves, frees, address reuse, transfers, TLAS builds and traces, some of them wrong.
class RandomProgram {
 public:
  RandomProgram(Program& program, uint64_t seed);

  /// Makes one random step, and returns whether the world says that it holds a fault.
  bool step();

  /// What the latest step was, for a failure's message.
  const char* doing = "";

 private:
  struct Pool {
    std::unique_ptr<kit::Buffer> memory;
    std::unique_ptr<kit::BareBuffer> buffer;
  };

  uint64_t below(uint64_t bound) { return random_() % bound; }
  Pool& anyPool() { return pools_.at(below(pools_.size())); }
  /// Clear of `reserved_`, to which it is added.
  uint64_t anyPlace(uint64_t size, uint64_t alignment);
  /// Usually a live object of the kind that this step has not picked yet. Sets `faulty_` if it is not.
  uint64_t pick(Kind kind, bool mayBeWrong = true);
  /// False if it was recorded and then reset, so that nothing happened.
  bool execute(const std::function<void()>& record);
  bool execute(Operation& operation);
  void placeOutputs(const Operation& operation, std::vector<Object> objects);

  void buildFromTriangles(Kind kind);
  void instantiate();
  void buildBottomLevel();
  void move();
  void transfer();
  void replacePool();
  void buildTopLevel();
  void trace();

  Program& program_;
  std::mt19937_64 random_;
  World world_;
  std::array<Pool, 2> pools_;
  std::vector<std::pair<uint64_t, uint64_t>> reserved_;
  bool faulty_ = false;
  Operation& clusters_;
  Operation& templates_;
  Operation& instantiation_;
  Operation& bottomLevel_;
  Operation& move_;
  kit::Buffer references_;
  kit::Buffer junk_;
  Scene scene_;
  std::optional<std::vector<Link>> instances_;
};

}  // namespace clasp::test
