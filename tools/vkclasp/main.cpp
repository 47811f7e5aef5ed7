// vkclasp: runs a command under the layer, and turns what the layer found into an exit status.
#include <CLI/CLI.hpp>

#include <format>
#include <fstream>
#include <print>
#include <random>

#include "base/text.h"
#include "environment.h"
#include "junit.h"
#include "validation/report/report_format.h"

namespace clasp::runner {
namespace {

namespace fs = std::filesystem;

struct Options {
  LayerChoice layers;
  std::string junit;
  std::string report;
  std::string failOn = "error";
  std::vector<std::string> ignored;
  std::vector<std::string> command;
};

std::ofstream create(const fs::path& path, std::ios::openmode mode = std::ios::trunc) {
  std::ofstream file(path, mode | std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + os::toUtf8(path));
  return file;
}

void finish(std::ofstream& file, const std::string& path) {
  if (file.is_open() && !file.flush()) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

/// The report of one run, in a folder of its own, so that runs in parallel never mix.
class RunReport {
 public:
  RunReport() {
    std::random_device random;
    folder_ = absolute(fs::temp_directory_path() / std::format("vkclasp-{:08x}{:08x}", random(), random()));
    if (!create_directory(folder_)) throw std::runtime_error(os::toUtf8(folder_) + " already exists");
    fs::permissions(folder_, fs::perms::owner_all);
    create(path());
    create(marker());
  }
  RunReport(const RunReport&) = delete;
  RunReport& operator=(const RunReport&) = delete;
  ~RunReport() {
    std::error_code ignored;
    remove_all(folder_, ignored);
  }

  fs::path path() const { return folder_ / "report.jsonl"; }

  Report read(const std::vector<std::string>& ignoredIds) const {
    std::ifstream lines(path(), std::ios::binary);
    Report report = readReport(lines, ignoredIds);
    if (!lines.is_open() || !exists(marker())) {
      report.damage = "the layer could not write the report, " + os::toUtf8(path());
    }
    return report;
  }

  void copyTo(std::ofstream& file) const {
    std::ifstream lines(path(), std::ios::binary);
    if (file.is_open() && lines.peek() != EOF) file << lines.rdbuf();
  }

 private:
  fs::path marker() const { return path().concat(kIntactMarkerSuffix); }

  fs::path folder_;
};

ExitCode run(Options options) {
  // A report file that was already asked for, perhaps by an enclosing vkclasp, still gets its lines.
  const bool inherited = options.report.empty();
  if (inherited) options.report = os::environment("VK_CLASP_REPORT_FILE");
  // Both are opened first, so that a bad path fails before a long run and not after it.
  std::ofstream junit = options.junit.empty() ? std::ofstream() : create(os::pathFromUtf8(options.junit));
  std::ofstream copy = options.report.empty()
                           ? std::ofstream()
                           : create(os::pathFromUtf8(options.report), inherited ? std::ios::app : std::ios::trunc);

  const RunReport report;
  enableLayers(options.layers, report.path());
  const os::ExitStatus status = os::run(options.command);
  const Level failOn = options.failOn == "warning" ? Level::kWarning : Level::kError;
  const Verdict verdict = judge(report.read(options.ignored), status, failOn, options.layers);

  std::print(stderr, "{}", summarize(verdict));
  if (junit.is_open()) writeJunit(junit, verdict, join(options.command, " "));
  report.copyTo(copy);
  finish(junit, options.junit);
  finish(copy, options.report);
  return verdict.exitCode();
}

}  // namespace
}  // namespace clasp::runner

int main(int argc, char** argv) try {
  using namespace clasp::runner;
  CLI::App app("Runs COMMAND under Clasp, the validation layer for VK_NV_cluster_acceleration_structure.");
  app.usage("Usage: vkclasp [OPTIONS] -- COMMAND...");
  app.footer("Exit status: 0 passed, 1 findings, 2 the command failed, 3 nothing was validated, 4 vkclasp failed.");
  app.set_version_flag("--version", CLASP_VERSION);
  Options options;
  app.add_flag("--simulate", options.layers.simulate, "Add the simulator, for a driver without the extension");
  app.add_flag("--khronos", options.layers.khronos, "Add Khronos' validation layer above Clasp");
  app.add_option("--junit", options.junit, "Write the result as JUnit XML")->type_name("FILE");
  app.add_option("--report", options.report, "Keep the report, as JSON Lines")->type_name("FILE");
  app.add_option("--fail-on", options.failOn, "The least severity that fails the run")
      ->transform(CLI::IsMember({"error", "warning"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("--ignore", options.ignored, "Don't count this rule: its ID, or a VUID's five digits (repeatable)")
      ->type_name("ID")
      ->allow_extra_args(false)
      ->delimiter(',');
  // The command's words are taken as they are, since CLI11 would read one like [a,b] as a list.
  argv = app.ensure_utf8(argv);
  char** const dashes = std::find(argv + 1, argv + argc, std::string_view("--"));
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kPassed : kRunnerFailed;
  }
  if (argv + argc - dashes < 2) throw std::runtime_error("no command. Usage: vkclasp [OPTIONS] -- COMMAND...");
  options.command.assign(dashes + 1, argv + argc);
  return run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "vkclasp: %s\n", error.what());
  return clasp::runner::kRunnerFailed;
}
