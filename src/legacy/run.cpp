#include "legacy/run.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "base/process/host.hpp"
#include "legacy/selection.hpp"
#include "stages/measure/capture.hpp"
#include "stages/prepare/prepare.hpp"

namespace paceline {
namespace {

Result<Strings> list_drivers(Env& env, const Toolchain& toolchain) {
  CaseRun trial({}, toolchain);
  ModuleRunner runner = TRY(ModuleRunner::open_unchecked(env, trial));
  Job job = runner.job(RuntimeTool::run_module, {});
  job.argv = {job.argv.front(), "--list_drivers"}; // there is no module to call
  return parse_driver_list(TRY(runner.run(RuntimeTool::run_module, job)).out);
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

Result<LegacyResult> measure_once(ModuleRunner& runner, const LegacyRun& run, double min_seconds) {
  const std::string length =
    min_seconds > 0 ? fmt::format("--benchmark_min_time={:f}s", min_seconds)
                    : fmt::format("--benchmark_repetitions={}", run.loader == "VMVX_MODULE" ? 3 : 10);
  const Job job = runner.job(RuntimeTool::benchmark_module, {"--time_unit=ns", "--benchmark_format=json",
                                                             "--print_statistics=true", length});
  const ProcessResult process = TRY(runner.run(RuntimeTool::benchmark_module, job));
  const std::vector<Repetition> repetitions = TRY(parse_repetitions(process.out));
  LegacyResult result{.run = run, .statistics = process.err};
  for (const Repetition& repetition : repetitions) {
    result.real_ns.push_back(repetition.real_ns);
    result.cpu_ns.push_back(repetition.cpu_ns);
  }
  result.report = TRY(parse_benchmark_report(process.out));
  return result;
}

Result<> save_capture(Env& env, CaseRun& trial, const ModuleRunner& plain, const LegacyResult& result) {
  constexpr std::size_t k_longest_name = 240;
  ModuleRunner runner = TRY(ModuleRunner::open_traced(env, trial, plain, trial.module));
  const Duration call = from_ns(result.real_ns.front() * static_cast<double>(plain.batch_size()));
  const CapturedRun captured = TRY(capture_traced(env, runner, {.timed = 3}, call, {}));
  const std::string& name = result.run.name;
  const bool can_name_file = name.size() <= k_longest_name && name.find_first_of("/\n") == std::string::npos;
  const std::string file =
    fmt::format("{}/{}.tracy", k_legacy_captures, can_name_file ? name : trial.file_stem());
  return move_file(captured.file, TRY(env.out.claim(file)));
}

// A capture that fails does not cost the times.
Result<> measure_and_capture(Env& env, CaseRun& trial, const LegacyRun& run,
                             const LegacyRunSettings& settings, std::vector<LegacyResult>& results) {
  ModuleRunner runner = TRY(ModuleRunner::open(env, trial));
  const ExclusiveLease lease = TRY(Machine::this_host().reserve(env.progress));
  trial.stage = Stage::measure;
  results.push_back(TRY(measure_once(runner, run, settings.min_seconds)));
  return settings.capture ? at("its capture", save_capture(env, trial, runner, results.back())) : Result<>();
}

} // namespace

Result<LegacyFindings> run_legacy(Env& env, const Toolchain& toolchain, std::vector<LegacyRun> runs,
                                  const LegacyRunSettings& settings) {
  TRY(drop_unsupported(env, toolchain, settings.tools, runs));
  std::vector<CaseRun> trials;
  trials.reserve(runs.size());
  for (const LegacyRun& run : runs) {
    Case spec = TRY(case_of(run, settings.artifacts, settings.gpu_id));
    trials.emplace_back(std::move(spec), toolchain);
  }
  LegacyFindings findings;
  env.progress.begin("measuring", runs.size());
  for (std::size_t i = 0; i < runs.size() && interrupt_signal() == 0; ++i) {
    CaseRun& trial = trials[i];
    env.progress.working_on(trial.result.id);
    prepare(env, trial);
    attempt(env, trial, [&] { return measure_and_capture(env, trial, runs[i], settings, findings.results); });
    if (trial.interrupted) {
      break;
    }
    findings.cases.push_back(trial.result);
    env.progress.step_done(fmt::format("{}: {}", trial.result.id, name_of(trial.result.outcome())));
    if (!trial.alive() && !settings.keep_going) {
      break;
    }
  }
  return findings;
}

} // namespace paceline
