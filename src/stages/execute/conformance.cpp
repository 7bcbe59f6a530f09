#include "stages/execute/conformance.hpp"

#include "base/interrupt.hpp"
#include "stages/execute/verify.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/shared/placement.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

// A case's own data and needs are part of the test. Only a bad flag or a missing device is no result.
bool is_the_cases_own_fault(const Error& error) {
  if (error.kind == ErrorKind::bad_input) {
    return !contains(error.tool_output, "FLAGS ERROR") && !contains(error.tool_output, "; cpu_ids[");
  }
  return error.kind == ErrorKind::unsupported && contains(error.tool_output, "hal.executable.create");
}

// Returns the mismatch that the tool found, if it found one.
Result<std::optional<Error>> ask_stock_tool(ModuleRunner& runner, const std::vector<Value>& expected) {
  const FlagList flags = flags_to_expect(TRY(runner.put_expected(expected)));
  const SharedLease lease = TRY(runner.machine().share(runner.env().progress));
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

// The tool's verdict stands, in our words if we have any.
OutputCheck explained(Error mismatch, const Result<OutputCheck>& ours) {
  OutputCheck check = ours.value_or(OutputCheck());
  if (check.mismatch) {
    mismatch.message = check.mismatch->message;
  } else if (ours) {
    mismatch.message += fmt::format("\nthe largest error is {:.2g}, which paceline's own tolerance allows",
                                    check.checked.verification.max_abs_error.value_or(0));
  }
  check.checked.verification.status = VerificationStatus::mismatch;
  check.mismatch = std::move(mismatch);
  return check;
}

} // namespace

Result<> compile_conformance_case(CaseRun& run) {
  PreparedCase& made = run.prepared;
  made.model = local_model_of(run.spec().model);
  made.source = {made.model.source};
  CompileRequest request = compile_request_of(run);
  request.dispatches = Dispatches::uncounted;
  request.bad_source = BadSource::finding;
  made.module = TRY(run.step(Stage::compile, [&] { return compile(request, run.env(), run.log); }));
  made.call = {
    .function = run.spec().model.function, .inputs = made.model.inputs, .parameters = made.model.parameters};
  made.expected = {made.model.expected};
  return {};
}

Result<> run_conformance_case(CaseRun& run, Judges judges) {
  TRY(place_on_device(run));
  ModuleRunner runner = TRY(run.step(Stage::run, [&] {
    return ModuleRunner::open_unchecked(run.module_call(), run.toolchain(), run.env(), run.log);
  }));
  const Expectation& expected = run.prepared.expected;
  const OutputRule rule = output_rule_of(run, expected.origin);
  if (const auto mismatch =
        TRY(run.step(Stage::run, [&] { return ask_stock_tool(runner, expected.values); }))) {
    OutputCheck check = TRY(run.step(Stage::verify, [&]() -> Result<OutputCheck> {
      const Result<OutputCheck> ours = check_ourselves(runner, expected.values, rule);
      TRY(check_interrupt());
      return explained(*mismatch, ours);
    }));
    return accept_check(run, std::move(check));
  }
  if (expected.values.empty()) {
    return {};
  }
  run.checked.verification = {.status = VerificationStatus::match, .reference = expected.origin};
  if (judges == Judges::stock_tool) {
    return {};
  }
  const std::vector<Value> values =
    TRY(run.step(Stage::run, [&] { return settle_values(run.env().artifacts, expected.values); }));
  const Outputs actual = TRY(run.step(Stage::run, [&] { return outputs_for(runner, values); }));
  OutputCheck check = TRY(run.step(
    Stage::verify, [&] { return check_against_values(actual, values, rule, run.checked.verification); }));
  return accept_check(run, std::move(check));
}

} // namespace paceline
