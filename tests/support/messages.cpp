#include "support/messages.h"

#include <algorithm>
#include <format>
#include <fstream>

#include "base/text.h"
#include "support/environment.h"

namespace clasp::test {
namespace {

std::string listOf(const Messages& messages) {
  std::string text = std::format("{} messages arrived", messages.size());
  for (const Message& message : messages) text += std::format("\n  [{}] {:.700}", message.id, message.text);
  return text;
}

std::string orEmpty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

Inbox::Inbox()
    : callback([this](auto severity, const VkDebugUtilsMessengerCallbackDataEXT& data) {
        Message message = {orEmpty(data.pMessageIdName), data.messageIdNumber, severity, data.pMessage};
        if (severity < VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT && !message.id.starts_with("CLASP")) {
          return false;
        }
        if (std::ranges::any_of(tolerated, [&](const auto& ending) { return message.id.ends_with(ending); })) {
          return false;
        }
        for (const auto& object : std::span(data.pObjects, data.objectCount)) {
          message.objectNames.push_back(orEmpty(object.pObjectName));
        }
        for (const auto& label : std::span(data.pCmdBufLabels, data.cmdBufLabelCount)) {
          message.labels.emplace_back(label.pLabelName);
        }
        for (const auto& label : std::span(data.pQueueLabels, data.queueLabelCount)) {
          message.queueLabels.emplace_back(label.pLabelName);
        }
        const std::lock_guard lock(mutex_);
        messages_.push_back(std::move(message));
        return asksToSkip;
      }) {}

Inbox::~Inbox() { EXPECT_SILENT(messages_); }  // NOLINT(bugprone-exception-escape)

Messages Inbox::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(messages_, {});
}

testing::AssertionResult areOnly(const Messages& messages, std::vector<std::string> idEndings) {
  const auto failure = [&, expected = std::format("expected {}, but ", idEndings)] {
    return testing::AssertionFailure() << expected << listOf(messages);
  };
  std::string fired;
  for (const Message& message : messages) {
    const auto match = std::find_if(idEndings.begin(), idEndings.end(),
                                    [&](const std::string& ending) { return message.id.ends_with(ending); });
    if (match == idEndings.end()) return failure();
    idEndings.erase(match);
    fired += message.id + " " + join(split(message.text, "\n"), " ") + "\n";
  }
  if (!idEndings.empty()) return failure();
  if (!fired.empty()) std::ofstream(buildFolder() / "tests/fired_rules.txt", std::ios::app) << fired;
  return testing::AssertionSuccess();
}

testing::AssertionResult anySays(const Messages& messages, std::string_view text) {
  for (const Message& message : messages) {
    if (message.text.find(text) != std::string::npos) return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "none says \"" << text << "\": " << listOf(messages);
}

}  // namespace clasp::test
