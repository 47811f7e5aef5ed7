// What a program's messenger receives, and assertions about it.
#pragma once

#include <gtest/gtest.h>

#include <mutex>

#include "kit/device.h"

namespace clasp::test {

struct Message {
  std::string id;
  int32_t number;
  VkDebugUtilsMessageSeverityFlagBitsEXT severity;
  std::string text;
  std::vector<std::string> objectNames;
  std::vector<std::string> labels;
  std::vector<std::string> queueLabels;

  bool isError() const { return severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT; }
};

using Messages = std::vector<Message>;

/// A message that no test takes is a failure, so Khronos' layer at the bottom of the chain judges every test.
class Inbox : kit::Pinned {
 public:
  Inbox();
  ~Inbox();  // NOLINT(bugprone-exception-escape): a test may end if it cannot even fail.
  Messages take();

  kit::Messenger::Callback callback;
  /// What the callback returns.
  bool asksToSkip = false;
  /// Messages whose IDs end in one of these may or may not arrive, and are discarded.
  std::vector<std::string> tolerated;

 private:
  std::mutex mutex_;
  Messages messages_;
};

/// One message for each of the ID endings, in any order, and no other. Those IDs then count as covered.
testing::AssertionResult areOnly(const Messages& messages, std::vector<std::string> idEndings);
testing::AssertionResult anySays(const Messages& messages, std::string_view text);

}  // namespace clasp::test

#define EXPECT_SILENT(messages) EXPECT_TRUE(::clasp::test::areOnly(messages, {}))
#define EXPECT_ONLY(messages, ...) EXPECT_TRUE(::clasp::test::areOnly(messages, std::vector<std::string>{__VA_ARGS__}))
#define EXPECT_SAYS(messages, text) EXPECT_TRUE(::clasp::test::anySays(messages, text))
