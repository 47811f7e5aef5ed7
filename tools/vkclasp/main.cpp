// vkclasp: runs a command under the layer, and turns what the layer found into an exit status.
#include <CLI/CLI.hpp>

#include <print>

#include "annotations.h"
#include "base/text.h"
#include "environment.h"
#include "files.h"
#include "installation.h"
#include "junit.h"
#include "run_files.h"
#include "summary.h"

namespace clasp::runner {
namespace {

struct Options {
  Policy policy;
  std::string junit;
  std::string report;
  std::string failOn = "error";
  std::vector<std::string> ignored;
  std::vector<std::string> command;
};

ExitCode run(Options options) {
  options.policy.failOn = options.failOn == "warning" ? Level::kWarning : Level::kError;
  // Both are opened first, so that a bad path fails before a long run and not after it.
  std::ofstream junit = options.junit.empty() ? std::ofstream() : create(os::pathFromUtf8(options.junit));
  RunFiles files(options.report);

  enableLayers(options.policy.layers, files.run());
  askForNotes(files.run());
  const os::ExitStatus status = os::run(options.command);
  const Stragglers stragglers = awaitStragglers(files.run());
  os::releaseDescendants();
  const Verdict verdict =
      judge(files.collect(options.ignored), readNotes(files.run()), status, stragglers, options.policy);

  if (os::environment("GITHUB_ACTIONS") == "true") {
    std::print("{}", annotate(verdict));
    std::fflush(stdout);
  }
  std::print(stderr, "{}", summarize(verdict));
  if (junit.is_open()) writeJunit(junit, verdict, join(options.command, " "));
  finish(junit, options.junit);
  files.copyReport();
  return verdict.exitCode();
}

}  // namespace
}  // namespace clasp::runner

int main(int argc, char** argv) try {
  using namespace clasp::runner;
  CLI::App app("Runs COMMAND under Clasp, the validation layer for VK_NV_cluster_acceleration_structure.");
  app.usage("Usage: vkclasp [OPTIONS] -- COMMAND...");
  app.footer("Exit status: 0 passed, 1 findings, 2 the command failed, 3 not fully checked, 4 vkclasp failed.");
  app.set_version_flag("--version", CLASP_VERSION);
  Options options;
  auto* simulate = app.add_flag("--simulate", options.policy.layers.simulate,
                                "Add the simulator, for a driver without the extension");
  app.add_option("--pretend", options.policy.layers.pretend,
                 "Advertise an extension that the program requires and never uses, or discrete-gpu (repeatable)")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->needs(simulate);
  app.add_option("--frames", options.policy.layers.frames, "End the program once it has presented this many frames")
      ->type_name("N")
      ->check(CLI::Range(1U, UINT32_MAX).description(""));
  app.add_flag("--khronos", options.policy.layers.khronos,
               "Add Khronos' validation layer above Clasp, and count its findings");
  app.add_flag("--allow-unchecked", options.policy.allowUnchecked,
               "Pass even if work went unchecked, or there was none");
  auto* dump = app.add_option("--dump", options.policy.layers.dumpFolder,
                              "Write the records and triangles of builds with findings to this folder")
                   ->type_name("DIR");
  app.add_option("--dump-builds", options.policy.layers.dumpBuilds,
                 "Dump these instead: a number, a range such as 5-9, a label, findings, or all (repeatable)")
      ->type_name("WHICH")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->needs(dump);
  app.add_option("--junit", options.junit, "Write the result as JUnit XML")->type_name("FILE");
  app.add_option("--report", options.report, "Keep the report, as JSON Lines")->type_name("FILE");
  app.add_option("--fail-on", options.failOn, "The least severity that fails the run")
      ->transform(CLI::IsMember({"error", "warning"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("--ignore", options.ignored, "Don't count this rule: its ID, or a VUID's five digits (repeatable)")
      ->type_name("ID")
      ->allow_extra_args(false)
      ->delimiter(',');
  auto* registers = app.add_flag("--register", "Make the layers known to the Vulkan loader, and run nothing");
  const auto* unregisters = app.add_flag("--unregister", "Undo --register")->excludes(registers);
  // The command's words are taken as they are, since CLI11 would read one like [a,b] as a list.
  argv = app.ensure_utf8(argv);
  char** const dashes = std::find(argv + 1, argv + argc, std::string_view("--"));
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kPassed : kRunnerFailed;
  }
  if (*registers || *unregisters) {
    if (argc != 2) throw std::runtime_error("--register and --unregister take no command and no other option");
    *registers ? registerLayers() : unregisterLayers();
    return kPassed;
  }
  if (argv + argc - dashes < 2) throw std::runtime_error("no command. Usage: vkclasp [OPTIONS] -- COMMAND...");
  options.command.assign(dashes + 1, argv + argc);
  return run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "vkclasp: %s\n", error.what());
  return clasp::runner::kRunnerFailed;
}
