#include "common/handle_map.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace clasp {
namespace {

TEST(HandleMap, AgreesWithAnOrderedMap) {
  std::mt19937_64 random(3);
  HandleMap<uint64_t> map;
  std::map<uint64_t, uint64_t> model;
  const auto anyKey = [&] { return 16 * (1 + random() % 500); };
  for (uint64_t step = 1; step < 20'000; ++step) {
    const uint64_t key = anyKey();
    model[key] = random() % 2 * step;
    model[key] != 0 ? map.insert(key, step) : map.erase(key);
    const uint64_t probe = anyKey();
    ASSERT_EQ(map.find(probe), model[probe]) << "step " << step;
  }
}

TEST(Threads, FindAHandleWhileOthersComeAndGo) {
  HandleMap<uint64_t> map;
  for (uint64_t key = 1; key <= 64; ++key) map.insert(key, key);
  const std::jthread churn([&](const std::stop_token& stop) {
    for (uint64_t key = 1000; !stop.stop_requested(); ++key) {
      map.insert(key, key);
      map.erase(key - 900);
    }
  });
  for (uint64_t i = 0; i < 500'000; ++i) ASSERT_EQ(map.find(1 + i % 64), 1 + i % 64);
}

}  // namespace
}  // namespace clasp
