#include <gtest/gtest.h>

#include "support/environment.h"

int main(int argc, char** argv) {
  clasp::test::isolateEnvironment();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
