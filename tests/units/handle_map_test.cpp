#include "base/handle_map.h"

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

}  // namespace
}  // namespace clasp
