// Vulkan forbids a callback to throw, but programs do it. The layer's static runtime must not make that fatal.
#include <stdexcept>

#include "support/program.h"

namespace clasp::test {
namespace {

TEST(ForeignExceptions, FromACallbackDoNotEndTheProgram) {
  Program program;
  program.inbox.tolerated = {"sType-sType"};
  int calls = 0;
  const kit::Messenger throwing(program.instance, [&](auto /*severity*/, const auto& /*data*/) -> bool {
    ++calls;
    throw std::runtime_error("from the program's runtime");
  });
  Operation& operation = program.clusters();
  operation.info.input.sType = {};
  program.query(operation);
  EXPECT_GT(calls, 0);
}

}  // namespace
}  // namespace clasp::test
