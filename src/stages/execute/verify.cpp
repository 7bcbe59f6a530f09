#include "stages/execute/verify.hpp"

namespace paceline {
namespace {

Result<Outputs> outputs_of_reference(const CaseRun& run, const ReferenceBuild& build, const Module& module,
                                     CaseLog& log) {
  FlagList flags = merge_flags(build.device.flags.run, run.spec().model.flags.run);
  // Flags from the command line are under test, but no module runs without its plugins.
  for (const Flag& plugin : plugin_flags_among(run.spec().flags.run)) {
    if (!flags.contains(plugin)) {
      flags.append(plugin);
    }
  }
  const Call& call = run.prepared.call;
  ModuleRunner runner = TRY(
    ModuleRunner::open({build.device, {.run = flags}, module.file, call}, run.toolchain(), run.env(), log));
  return produce_outputs(runner, std::vector(call.result_count, true));
}

Result<Outputs> verify_against_target(CaseRun& run, ModuleRunner& runner, const ReferenceBuild& build,
                                      const Module& module) {
  const std::string reference = fmt::format("the target {}", run.spec().model.reference.target);
  const std::vector all(run.prepared.call.result_count, true);
  Outputs actual = TRY(run.step(Stage::run, [&] { return produce_outputs(runner, all); }));
  const Outputs expected = TRY(run.step(
    Stage::verify, [&] { return at(reference, outputs_of_reference(run, build, module, run.log)); }));
  TRY(accept_check(run, check_outputs(actual, expected, output_rule_of(run, reference))));
  return actual;
}

Result<Outputs> verify_against_values(CaseRun& run, ModuleRunner& runner, UncheckedOutputs unchecked) {
  const Expectation& expected = run.prepared.expected;
  std::vector wanted(run.prepared.call.result_count, unchecked == UncheckedOutputs::keep);
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    wanted[i] = expected.values[i].form != ValueForm::ignored;
  }
  Outputs actual = TRY(run.step(Stage::run, [&] { return produce_outputs(runner, wanted); }));
  const OutputRule rule = output_rule_of(run, expected.origin);
  OutputCheck check =
    TRY(run.step(Stage::verify, [&] { return check_against_values(actual, expected.values, rule); }));
  TRY(accept_check(run, std::move(check)));
  return actual;
}

} // namespace

Result<ModuleRunner> open_runner(CaseRun& run) {
  Env& env = run.env();
  ModuleRunner runner = TRY(run.step(
    Stage::run, [&] { return ModuleRunner::open(run.module_call(), run.toolchain(), env, run.log); }));
  run.runtime_sha256 =
    TRY(run.step(Stage::run, [&] { return env.cache.digest(runner.runtime().benchmark_module); }));
  return runner;
}

Result<Outputs> verify(CaseRun& run, ModuleRunner& runner, UncheckedOutputs unchecked) {
  const auto& build = run.spec().reference_build;
  const auto& module = run.prepared.reference_module;
  if (build && module) {
    // A module compared with itself would match whatever it computes.
    if (module->sha256 != run.prepared.module.sha256 || build->device.name != run.spec().device.name) {
      return verify_against_target(run, runner, *build, *module);
    }
    run.log.warn(fmt::format("its module is that of the reference target {}, so its outputs are unchecked",
                             run.spec().model.reference.target));
  }
  return verify_against_values(run, runner, unchecked);
}

OutputRule output_rule_of(const CaseRun& run, std::string reference) {
  return {run.prepared.call.function, std::move(reference), run.spec().model.tolerance};
}

Result<> accept_check(CaseRun& run, OutputCheck check) {
  run.checked = std::move(check.checked);
  if (check.mismatch) {
    return run.fail_in(Stage::verify, *check.mismatch);
  }
  return {};
}

} // namespace paceline
