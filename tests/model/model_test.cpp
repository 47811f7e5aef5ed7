// Random programs against a plain model of what is alive. CLASP_TEST_MODEL_SECONDS runs further seeds for that long.
#include <nlohmann/json.hpp>

#include <chrono>
#include <print>

#include "base/os/os.h"
#include "base/text.h"
#include "model/random_program.h"

namespace clasp::test {
namespace {

constexpr int kSteps = 600;

/// Leaves the ledger of an 8 MiB budget no room, and the objects of a random program with it.
void exhaustLedger(Program& program) { program.run(program.clusters(kImplicit, {120'000, 1, 3})); }

/// The sum of the report's unchecked counts, which are exact once the device has gone.
uint64_t uncheckedIn(const std::string& report) {
  uint64_t sum = 0;
  for (const std::string& line : split(report, "\n")) {
    const auto event = nlohmann::json::parse(line);
    if (event["event"] == "unchecked" && event["reason"] != "after_finding") sum += event["count"].get<uint64_t>();
  }
  return sum;
}

struct Outcome {
  int faults = 0;
  int unreported = 0;
};

/// A correct step hears nothing, and a wrong one hears something, unless the layer is starved of memory.
void judgeSteps(Program& program, uint64_t seed, bool starved, Outcome& outcome) {
  RandomProgram random(program, seed);
  for (int step = 0; step < kSteps; ++step) {
    const bool faulty = random.step();
    Messages messages = program.take();
    // A faulty build may also give no output, which is counted.
    const auto counted =
        std::erase_if(messages, [](const Message& message) { return message.id == "CLASP-checks-incomplete"; });
    SCOPED_TRACE(std::format("seed {}, step {}: {}", seed, step, random.doing));
    if (!faulty) {
      ASSERT_TRUE(areOnly(messages, {}));
      ASSERT_TRUE(starved || counted == 0);
      continue;
    }
    ++outcome.faults;
    outcome.unreported += messages.empty() ? 1 : 0;
    ASSERT_TRUE(starved || !messages.empty());
  }
}

void judgeSeed(uint64_t seed, Outcome& total) {
  const bool starved = seed % 4 == 0;
  const TemporaryFolder folder;
  Outcome outcome;
  {
    Program program(
        {.settings = {{"device_memory_budget", seed % 2 == 0 ? "8" : ""}, {"report_file", folder.path / "report"}},
         .layers = kWithoutKhronos});
    if (starved) exhaustLedger(program);
    ASSERT_NO_FATAL_FAILURE(judgeSteps(program, seed, starved, outcome));
  }
  ASSERT_GE(uncheckedIn(folder.read("report")), outcome.unreported) << "seed " << seed;
  total = {total.faults + outcome.faults, total.unreported + outcome.unreported};
}

TEST(Model, EveryFaultIsReportedOrCountedAndNothingElseIs) {
  const std::chrono::seconds duration(parseInteger(os::environment("CLASP_TEST_MODEL_SECONDS")).value_or(0));
  const auto end = std::chrono::steady_clock::now() + duration;
  Outcome total;
  uint64_t seed = 1;
  for (; seed <= 4 || std::chrono::steady_clock::now() < end; ++seed) ASSERT_NO_FATAL_FAILURE(judgeSeed(seed, total));
  EXPECT_GT(total.faults - total.unreported, 100);
  std::println("{} programs of {} steps, {} faults, {} of them only counted", seed - 1, kSteps, total.faults,
               total.unreported);
}

}  // namespace
}  // namespace clasp::test
