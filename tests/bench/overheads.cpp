#include "bench/overheads.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <format>
#include <print>
#include <span>

namespace clasp::test {

void Overheads::add(const std::string& work, std::string_view stack, double cost) {
  const auto index = std::ranges::find(kStacks, stack, &Stack::name) - kStacks.begin();
  double& least = costs_[work].at(index);
  least = least == 0 ? cost : std::min(least, cost);
}

void Overheads::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type != Run::RT_Iteration) continue;
    const std::string& name = run.run_name.function_name;
    const size_t slash = name.find('/');
    const bool manual = !run.run_name.time_type.empty();
    add(name.substr(0, slash) + ", ns", name.substr(slash + 1),
        manual ? run.GetAdjustedRealTime() : run.GetAdjustedCPUTime());
  }
}

void Overheads::measureGrowth(const std::function<void(const Stack&, size_t)>& start) {
  for (const size_t buffers : {0, 100'000, 1'000'000}) {
    for (const Stack& stack : kStacks) {
      const pid_t child = fork();
      if (child == 0) {
        start(stack, buffers);
        _exit(0);
      }
      int status = 0;
      rusage usage = {};
      if (wait4(child, &status, 0, &usage) != child || status != 0) throw std::runtime_error("a child process failed");
      const auto milliseconds = [](timeval time) {
        return static_cast<double>(time.tv_sec * 1000000 + time.tv_usec) / 1e3;
      };
      add(std::format("start with {:>7} buffers, ms", buffers), stack.name,
          milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime));
      add(std::format("start with {:>7} buffers, MB resident", buffers), stack.name,
          static_cast<double>(usage.ru_maxrss) / 1e3);
    }
  }
}

void Overheads::print() const {
  std::print("{:<42}{:>10}{:>12}{:>22}{:>22}{:>22}\n", "", "no layer", "+ Khronos", "+ Clasp, host only",
             "+ Clasp, default", "+ with report_file");
  for (const auto& [work, costs] : costs_) {
    const double peer = costs[1] - costs[0];
    std::print("{:<42}{:>10.1f}{:>12.1f}", work, costs[0], peer);
    for (const double cost : std::span(costs).subspan(2)) {
      std::print("{:>13.1f} ({:>5.2f}x)", cost - costs[0], (cost - costs[0]) / peer);
    }
    std::print("\n");
  }
}

}  // namespace clasp::test
