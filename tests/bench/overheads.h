#pragma once

#include <benchmark/benchmark.h>

#include <functional>

#include "support/rig.h"

namespace clasp::test {

inline const std::array<Stack, 5> kStacks = {{
    {"none", {kSimulator}},
    {"khronos", {kKhronos, kSimulator}},
    {"clasp_host", {kValidation, kSimulator}, {{"device_checks", "false"}}},
    {"clasp", {kValidation, kSimulator}},
    {"vkclasp", {kValidation, kSimulator}, {{"report_file", "/dev/null"}}},
}};

/// Gathers each benchmark's fastest repetition under each stack, and prints what the layers add to the first.
class Overheads : public benchmark::BenchmarkReporter {
 public:
  /// Runs `start` with more and more buffers, each time in a new process, for its resident memory and time.
  void measureGrowth(const std::function<void(const Stack&, size_t)>& start);
  void print() const;

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override;

 private:
  void add(const std::string& work, std::string_view stack, double cost);

  std::map<std::string, std::array<double, kStacks.size()>> costs_;
};

}  // namespace clasp::test
