#include "legacy/run.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "legacy/selection.hpp"
#include "stages/execute/verify.hpp"
#include "stages/measure/capture.hpp"
#include "stages/measure/measure.hpp"
#include "stages/prepare/prepare.hpp"

namespace paceline {
namespace {

Result<Strings> list_drivers(Env& env, const Toolchain& toolchain) {
  const DeviceSpec here;
  const Runtime runtime = TRY(env.devices.runtime_for(here, toolchain));
  TRY(env.devices.abilities_of(runtime.run_module, here.transport)); // which refuses a build with Tracy
  const Command list{.argv = {runtime.run_module.string(), "--list_drivers"},
                     .limits = env.settings.run_limits()};
  return parse_driver_list(
    TRY(run_checked(list, runtime.run_module.filename().string(), ErrorKind::unavailable)).out);
}

Result<> drop_unsupported(Env& env, const Toolchain& toolchain, const fs::path& tools,
                          std::vector<LegacyRun>& runs) {
  const fs::path file = tools / "build_config.txt";
  const bool has_config = is_file(file);
  const std::string config = has_config ? TRY(read_file(file)) : "";
  const Strings drivers = has_config ? Strings() : TRY(list_drivers(env, toolchain));
  const std::size_t dropped = std::erase_if(runs, [&](const LegacyRun& run) {
    const bool is_built =
      has_config ? build_config_allows(config, run) : has(drivers, legacy_spelling(run.driver));
    if (!is_built) {
      env.progress.warn(fmt::format("{} is left out: {} lacks its driver or loader", run.name,
                                    has_config ? display_path(file) : "--list_drivers"));
    }
    return !is_built;
  });
  if (runs.empty() && dropped > 0) {
    return fail(ErrorKind::nothing_selected, "the tools in {} can run none of the benchmarks",
                display_path(tools));
  }
  return {};
}

Result<LegacyResult> measure_once(ModuleRunner& runner, const LegacyRun& run, double min_seconds,
                                  const ExclusiveLease& lease) {
  const std::string length =
    min_seconds > 0 ? fmt::format("--benchmark_min_time={:f}s", min_seconds)
                    : fmt::format("--benchmark_repetitions={}", run.loader == "VMVX_MODULE" ? 3 : 10);
  const Job job = runner.job(RuntimeTool::benchmark_module, {"--time_unit=ns", "--benchmark_format=json",
                                                             "--print_statistics=true", length});
  const ProcessResult process = TRY(run_benchmark_tool(runner, job, lease)).process;
  const std::vector<Repetition> repetitions = TRY(parse_repetitions(process.out));
  LegacyResult result{.run = run, .statistics = process.err};
  for (const Repetition& repetition : repetitions) {
    result.real_ns.push_back(repetition.real_ns);
    result.cpu_ns.push_back(repetition.cpu_ns);
  }
  result.report = TRY(parse_benchmark_report(process.out));
  return result;
}

Result<> save_capture(const ModuleRunner& plain, const LegacyResult& result, const ExclusiveLease& lease) {
  constexpr std::size_t k_longest_name = 240;
  ModuleRunner runner = TRY(plain.traced());
  const CapturedRun captured = TRY(capture_traced(runner, {.timed = 3}, {}, {}, lease));
  const std::string& name = result.run.name;
  const bool can_name_file =
    name.size() <= k_longest_name && !contains(name, "/") && !has_control_character(name);
  const std::string file =
    fmt::format("{}/{}.tracy", k_legacy_captures, can_name_file ? name : plain.log().file_stem);
  return move_file(captured.file, TRY(plain.env().out.claim(file)));
}

// The times are kept even if the capture fails.
Result<> measure_and_capture(CaseRun& run, const LegacyRun& benchmark, const LegacyRunSettings& settings,
                             std::vector<LegacyResult>& results) {
  TRY(prepare(run));
  ModuleRunner runner = TRY(open_runner(run));
  const ExclusiveLease lease = TRY(reserve_machine(run));
  results.push_back(TRY(
    run.step(Stage::measure, [&] { return measure_once(runner, benchmark, settings.min_seconds, lease); })));
  if (!settings.capture) {
    return {};
  }
  return run.step(Stage::measure,
                  [&] { return at("its capture", save_capture(runner, results.back(), lease)); });
}

} // namespace

Result<LegacyFindings> run_legacy(Env& env, const Toolchain& toolchain, std::vector<LegacyRun> runs,
                                  const LegacyRunSettings& settings) {
  TRY(drop_unsupported(env, toolchain, settings.tools, runs));
  std::vector<Case> cases;
  cases.reserve(runs.size());
  for (const LegacyRun& run : runs) {
    cases.push_back(TRY(case_of(run, settings.artifacts, settings.gpu_id)));
  }
  LegacyFindings findings;
  env.progress.begin("measuring", runs.size());
  for (std::size_t i = 0; i < runs.size() && interrupt_signal() == 0; ++i) {
    CaseRun run(env, {cases[i], toolchain});
    env.progress.working_on(run.id());
    ignore_error(measure_and_capture(run, runs[i], settings, findings.results));
    if (run.was_interrupted()) {
      break;
    }
    const CaseResult& result = findings.cases.emplace_back(run.result());
    env.progress.step_done(fmt::format("{}: {}", result.id, name_of(result.outcome())));
    if (!run.is_alive() && !settings.keep_going) {
      break;
    }
  }
  return findings;
}

} // namespace paceline
