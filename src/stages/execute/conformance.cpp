#include "stages/execute/conformance.hpp"

#include "base/interrupt.hpp"
#include "stages/execute/verify.hpp"
#include "stages/prepare/gpu_flags.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/shared/placement.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

constexpr double k_stock_atol = 1e-4;

// An error in a case's own data, or a feature that it needs and the device lacks, fails the test. A bad flag
// or a missing device means that there is no result.
bool is_the_cases_own_fault(const Error& error) {
  if (error.kind == ErrorKind::bad_input) {
    return !contains(error.tool_output, "FLAGS ERROR") && !contains(error.tool_output, "; cpu_ids[");
  }
  return error.kind == ErrorKind::unsupported && contains(error.tool_output, "hal.executable.create");
}

// Returns the mismatch that the tool found, if it found one.
Result<std::optional<Error>> ask_stock_tool(ModuleRunner& runner, const std::vector<Value>& expected) {
  const FlagList flags = flags_to_expect(TRY(runner.put_expected(expected)));
  const SharedLease lease = TRY(runner.machine().share(runner.env().locks));
  const auto process = runner.run(RuntimeTool::run_module, runner.job(RuntimeTool::run_module, flags));
  if (process) {
    return std::nullopt;
  }
  Error error = process.error();
  if (error.kind == ErrorKind::mismatch) {
    return std::optional(std::move(error));
  }
  if (is_the_cases_own_fault(error)) {
    error.kind = ErrorKind::error;
  }
  return Failed(std::move(error));
}

Result<Outputs> outputs_for(ModuleRunner& runner, const std::vector<Value>& expected) {
  std::vector<bool> wanted;
  wanted.reserve(expected.size());
  for (const Value& value : expected) {
    wanted.push_back(value.form != ValueForm::ignored);
  }
  return produce_outputs(runner, wanted);
}

Result<OutputCheck> check_ourselves(ModuleRunner& runner, const std::vector<Value>& given,
                                    const OutputRule& rule) {
  const std::vector<Value> values = TRY(settle_values(runner.env().artifacts, given));
  return check_against_values(TRY(outputs_for(runner, values)), values, rule);
}

// The tool's mismatch stands, but our comparer's explanation replaces its message if there is one.
OutputCheck explained(Error mismatch, const Result<OutputCheck>& ours) {
  OutputCheck check = ours.value_or(OutputCheck());
  if (check.mismatch) {
    mismatch.message = check.mismatch->message;
  } else if (ours) {
    mismatch.message += fmt::format("\nthe largest error is {:.2g}, which paceline's own tolerance allows",
                                    check.verification.max_abs_error.value_or(0));
  }
  check.verification.status = VerificationStatus::mismatch;
  check.verification.reason.reset();
  check.mismatch = std::move(mismatch);
  return check;
}

// The verification to record once the stock tool has accepted the outputs. It says so if that check could not
// have failed, or missed a NaN.
Result<Verification> verification_by_tool(ModuleRunner& runner, const std::vector<Value>& given,
                                          OutputRule rule) {
  const ElementType any_float = element_type_named("f64").value_or(ElementType());
  Outputs expected;
  for (const Value& value : TRY(settle_values(runner.env().artifacts, given))) {
    if (value.form != ValueForm::ignored) {
      expected.emplace_back(TRY(load_value(value, any_float)));
    } else {
      expected.emplace_back();
    }
  }
  rule.tolerance = {.atol = k_stock_atol};
  Verification verification = check_outputs(expected, expected, rule).verification;
  verification.max_abs_error.reset(); // the tool does not tell

  const auto is_float = [](const std::optional<Tensor>& tensor) {
    return tensor && tensor->type.element.is_float();
  };
  const ToolAbilities tool =
    TRY(runner.env().devices.abilities_of(runner.runtime().run_module, runner.device().transport));
  if (tool.tells_nan_from_number() || std::ranges::none_of(expected, is_float)) {
    return verification;
  }
  rule.tolerance = {.atol = k_infinity}; // which leaves only NaNs and infinities to differ
  if (const OutputCheck ours = TRY(check_ourselves(runner, given, rule)); ours.mismatch) {
    const std::string why =
      fmt::format("this iree-run-module takes a NaN for any number, and --strict would fail the case: {}",
                  ours.mismatch->message);
    runner.log().warn(why);
    return Verification{.reason = why};
  }
  return verification;
}

} // namespace

Result<> compile_conformance_case(CaseRun& run) {
  PreparedCase& made = run.prepared;
  made.model = local_model_of(run.spec().model);
  made.source = {made.model.source};
  fit_gpu_flags(run);
  CompileRequest request = compile_request_of(run);
  request.dispatches = Dispatches::uncounted;
  request.bad_source = BadSource::finding;
  made.module = TRY(run.step(Stage::compile, [&] { return compile(request, run.env(), run.log); }));
  const auto shortened = [&](const std::vector<Value>& values) {
    return run.step(Stage::run, [&] { return shorten_literals(run.env().artifacts, values); });
  };
  made.call = {.function = run.spec().model.function, .parameters = made.model.parameters};
  made.call.inputs = TRY(shortened(made.model.inputs));
  made.expected.values = TRY(shortened(made.model.expected));
  return {};
}

Result<> run_conformance_case(CaseRun& run, Judges judges) {
  TRY(place_on_device(run));
  ModuleRunner runner = TRY(run.step(Stage::run, [&] {
    return ModuleRunner::open_unchecked(run.module_call(), run.toolchain(), run.env(), run.log);
  }));
  const Expectation& expected = run.prepared.expected;
  const OutputRule rule = output_rule_of(run, expected.origin, Authority::stated);
  if (const auto mismatch =
        TRY(run.step(Stage::run, [&] { return ask_stock_tool(runner, expected.values); }))) {
    OutputCheck check = TRY(run.step(Stage::verify, [&]() -> Result<OutputCheck> {
      const Result<OutputCheck> ours = check_ourselves(runner, expected.values, rule);
      TRY(check_interrupt());
      return explained(*mismatch, ours);
    }));
    return accept_check(run, std::move(check));
  }

  if (std::ranges::all_of(expected.values,
                          [](const Value& value) { return value.form == ValueForm::ignored; })) {
    run.checked.verification.reason = expected.values.empty() ? "its flag file has no --expected_output"
                                                              : "every expected output is (ignored)";
    return {};
  }
  if (judges == Judges::stock_tool) {
    // The outcome must match the upstream harness's, so nothing here can fail the case.
    run.checked.verification = TRY(run.step(Stage::verify, [&]() -> Result<Verification> {
      const Result<Verification> verification = verification_by_tool(runner, expected.values, rule);
      TRY(check_interrupt());
      return verification ? *verification : Verification{.reason = verification.error().message};
    }));
    return {};
  }
  const std::vector<Value> values =
    TRY(run.step(Stage::run, [&] { return settle_values(run.env().artifacts, expected.values); }));
  const Outputs actual = TRY(run.step(Stage::run, [&] { return outputs_for(runner, values); }));
  OutputCheck check =
    TRY(run.step(Stage::verify, [&] { return check_against_values(actual, values, rule); }));
  return accept_check(run, std::move(check));
}

} // namespace paceline
