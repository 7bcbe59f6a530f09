#include "stages/execute/verify.hpp"

#include "base/hash.hpp"
#include "iree/flags/runtime_flags.hpp"
#include "stages/execute/cross_check.hpp"
#include "stages/frontends/reference.hpp"
#include "stages/prepare/call_driver.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

ModuleCall call_of_reference(const CaseRun& run, const ReferenceBuild& build, const Module& module) {
  return {build.device, {.run = run_flags_of_reference(run.spec(), build)}, module.file, run.prepared.call};
}

// IREE may update an argument in place although the source only computes a changed copy. The calls after it
// then see other inputs than they were given, which explains a mismatch, and can hide a missing store.
Result<Outputs> produce_watching_arguments(CaseRun& run, ModuleRunner& runner, std::vector<bool> wanted) {
  const auto& sequence = run.prepared.call.sequence;
  const Effects effects = sequence ? TRY(effects_of(run)) : Effects();
  if (!sequence || effects.changes_arguments || effects.are_unknown) {
    return produce_outputs(runner, wanted);
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    wanted[i] = wanted[i] || sequence->outputs[i].is_argument;
  }
  Outputs outputs = TRY(produce_outputs(runner, wanted));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto& [title, is_state, initial, is_argument] = sequence->outputs[i];
    if (const std::optional<Tensor>& last = outputs[i];
        is_argument && initial && last &&
        last->bytes != TRY(load_value(*initial, last->type.element)).bytes) {
      run.log.warn(
        fmt::format("{} has been changed in place, although the source does not seem to ask for that; "
                    "later calls saw the changed values",
                    title));
    }
  }
  return outputs;
}

Result<Outputs> verify_against_target(CaseRun& run, ModuleRunner& runner, const ModuleCall& reference) {
  const Witness witness{
    .rule = output_rule_of(run, fmt::format("the target {}", run.spec().model.reference.target)),
    .outputs_for = [&](const Probe& probe, const std::vector<bool>& wanted) {
      return run_probe(run, reference, probe, wanted);
    }};
  const std::vector all(run.prepared.call.result_count, true);
  Outputs actual = TRY(run.step(Stage::run, [&] { return produce_watching_arguments(run, runner, all); }));
  const Outputs expected = TRY(run.step(Stage::verify, [&] {
    return at(witness.rule.reference, witness.outputs_for({reference.call.inputs}, all));
  }));
  TRY(cross_check(run, actual, expected, witness));
  return actual;
}

Result<Outputs> load_arrays(const std::vector<Value>& values) {
  Outputs outputs;
  for (const Value& value : values) {
    outputs.emplace_back(TRY(load_value(value, value.type.element)));
  }
  return outputs;
}

Result<Outputs> verify_against_runtime(CaseRun& run, ModuleRunner& runner) {
  const auto outputs_for = [&](const Probe& probe, const std::vector<bool>& /*wanted*/) -> Result<Outputs> {
    if (!probe.driver_function.empty()) {
      return fail(ErrorKind::unsupported, "a reference runtime is called only once");
    }
    Call call = run.prepared.call;
    call.inputs = probe.inputs;
    for (const Value& input : probe.inputs) { // these are named by their content
      call.sha256 = hash_text(call.sha256 + to_string(input));
    }
    return load_arrays(TRY(reference_outputs(run.prepared.model, call, run.env())).values);
  };
  const Expectation& given = run.prepared.expected;
  Outputs actual = TRY(
    run.step(Stage::run, [&] { return produce_outputs(runner, std::vector(given.values.size(), true)); }));
  const Outputs expected = TRY(run.step(Stage::verify, [&] { return load_arrays(given.values); }));
  TRY(cross_check(run, actual, expected,
                  {.rule = output_rule_of(run, given.origin), .outputs_for = outputs_for}));
  return actual;
}

Result<Outputs> verify_against_values(CaseRun& run, ModuleRunner& runner, UncheckedOutputs unchecked) {
  const Expectation& expected = run.prepared.expected;
  // The outputs for made-up inputs are always fetched, to warn if they are all NaN.
  std::vector wanted(run.prepared.call.result_count,
                     unchecked == UncheckedOutputs::keep || run.prepared.call.inputs_are_made_up);
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    // A comparison checks all the outputs of a sequence, even those without an expected value.
    wanted[i] = expected.values[i].form != ValueForm::ignored || (run.prepared.call.sequence && wanted[i]);
  }
  Outputs actual = TRY(run.step(Stage::run, [&] { return produce_watching_arguments(run, runner, wanted); }));
  const OutputRule rule =
    output_rule_of(run, expected.origin,
                   run.spec().model.reference.runtime.empty() ? Authority::stated : Authority::computed);
  OutputCheck check =
    TRY(run.step(Stage::verify, [&] { return check_against_values(actual, expected.values, rule); }));
  if (Verification& verification = check.verification; !verification.reference) {
    verification.reason = expected.values.empty()
                            ? "nothing says what its outputs must be; add --expected or --reference"
                            : "every expected output is (ignored)";
  } else if (verification.status == VerificationStatus::match && !expected.left_out.empty()) {
    verification.reason = fmt::format("{}nothing is expected of {}; add `expected` or `expected_buffers`",
                                      verification.reason ? *verification.reason + "; " : "",
                                      shorten(join(expected.left_out, " or "), 200));
  }
  TRY(accept_check(run, std::move(check)));
  return actual;
}

Result<Outputs> verify_as_planned(CaseRun& run, ModuleRunner& runner, UncheckedOutputs unchecked) {
  const Model& model = run.spec().model;
  if (!model.reference.runtime.empty() && !is_compiled(model)) {
    return verify_against_runtime(run, runner);
  }
  const auto& build = run.spec().reference_build;
  const auto& module = run.prepared.reference_module;
  if (!build || !module) {
    return verify_against_values(run, runner, unchecked);
  }
  if (module->sha256 != run.prepared.module.sha256 || build->device.name != run.spec().device.name) {
    return verify_against_target(run, runner, call_of_reference(run, *build, *module));
  }
  // A module compared with itself would match whatever it computes.
  const std::string why =
    fmt::format("it compiles to the same module as the reference target {}, so that reference checks nothing",
                model.reference.target);
  run.log.warn(why);
  Outputs outputs = TRY(verify_against_values(run, runner, unchecked));
  run.checked.verification.reason = why + "; name another target, or give --expected";
  return outputs;
}

void warn_of_nan(CaseRun& run, const Outputs& outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (const auto& output = outputs[i];
        output && blindness_of(*output, output->type.element, {}) == Blindness::nothing_finite) {
      run.log.warn(
        fmt::format("on the made-up inputs, which are the ones that are timed, result {} is NaN or infinite "
                    "everywhere; give real ones with --input",
                    i + 1));
      return;
    }
  }
}

} // namespace

FlagList run_flags_of_reference(const Case& spec, const ReferenceBuild& build) {
  FlagList flags = merge_flags(build.device.flags.run, spec.model.flags.run);
  // The reference does not get the command line's run flags, which are under test. It does need the plugins.
  for (const Flag& plugin : plugin_flags_among(spec.flags.run)) {
    if (!flags.contains(plugin)) {
      flags.append(plugin);
    }
  }
  return flags;
}

Result<ModuleRunner> open_runner(CaseRun& run) {
  Env& env = run.env();
  TRY(run.step(Stage::run, [&] { return check_callable(run.prepared); }));
  ModuleRunner runner = TRY(run.step(
    Stage::run, [&] { return ModuleRunner::open(run.module_call(), run.toolchain(), env, run.log); }));
  run.runtime = runner.runtime();
  run.runtime_sha256 =
    TRY(run.step(Stage::run, [&] { return runtime_identity(runner.runtime(), env.cache); }));
  return runner;
}

Result<Outputs> verify(CaseRun& run, ModuleRunner& runner, UncheckedOutputs unchecked) {
  run.checked.unchecked_effects = TRY(run.step(Stage::verify, [&] { return hidden_effects_of(run); }));
  Outputs outputs = TRY(verify_as_planned(run, runner, unchecked));
  if (run.prepared.call.inputs_are_made_up) {
    warn_of_nan(run, outputs);
  }
  return outputs;
}

Result<> verify_against_case(CaseRun& run, const Outputs& actual, CaseRun& other, const Outputs& expected,
                             const OutputRule& rule) {
  const auto outputs_for = [&](Probe probe, const std::vector<bool>& wanted) -> Result<Outputs> {
    if (!probe.driver_function.empty()) { // its runtime may not load a driver from another compiler
      const std::optional<fs::path> driver = call_driver_of(other);
      if (!driver) {
        return fail(ErrorKind::unsupported, "it has no call driver");
      }
      probe.driver = *driver;
    }
    return run_probe(other, other.module_call(), probe, wanted);
  };
  const Effects effects = TRY(run.step(Stage::verify, [&] { return hidden_effects_of(other); }));
  const bool takes_any = run.prepared.call.inputs_are_made_up &&
                         TRY(run.step(Stage::verify, [&] { return takes_any_integers(other); }));
  const Result<> verdict = cross_check(run, actual, expected, {rule, effects, takes_any, outputs_for});
  // After a mismatch it no longer matters what else was left out.
  if (!verdict || (effects.any() && !run.checked.unchecked_effects.value_or(Effects()).any())) {
    other.checked.unchecked_effects = Effects();
  }
  if (other.prepared.call.sequence && other.checked.verification.status == VerificationStatus::match) {
    other.checked.verification.reason.reset(); // outputs without expected values are now compared too
  }
  return verdict;
}

} // namespace paceline
