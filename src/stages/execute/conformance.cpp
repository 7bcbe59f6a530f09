#include "stages/execute/conformance.hpp"

#include "base/interrupt.hpp"
#include "stages/execute/verify.hpp"
#include "stages/prepare/compile.hpp"
#include "stages/shared/device_pool.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

Result<> run_stock(ModuleRunner& runner, const CaseRun& trial) {
  Strings flags;
  for (const Value& value : trial.spec.model.expected) {
    flags.push_back("--expected_output=" + TRY(runner.put_value(value)));
  }
  const auto process = runner.run(RuntimeTool::run_module, runner.job(RuntimeTool::run_module, flags));
  if (process) {
    return {};
  }
  // A case's own data and needs are part of the test. Only a bad flag or a missing device is no result.
  Error error = process.error();
  if ((error.kind == ErrorKind::bad_input && !contains(trial.tool_output, "FLAGS ERROR") &&
       !contains(trial.tool_output, "; cpu_ids[")) ||
      (error.kind == ErrorKind::unsupported && contains(trial.tool_output, "hal.executable.create"))) {
    error.kind = ErrorKind::error;
  }
  return Failed(std::move(error));
}

Result<> compare_ourselves(Env& env, CaseRun& trial, ModuleRunner& runner) {
  trial.spec.model.expected = TRY(settle_values(env.artifacts, trial.spec.model.expected));
  trial.call.result_count = trial.spec.model.expected.size();
  TRY(verify(env, trial, runner));
  return {};
}

} // namespace

Result<> compile_conformance_case(Env& env, CaseRun& trial) {
  Result<> compiled = compile(env, trial, Dispatches::uncounted);
  if (!compiled && compiled.error().kind == ErrorKind::bad_input &&
      contains(compiled.error().message, display_path(trial.spec.model.source) + ":")) {
    compiled.error().kind = ErrorKind::error;
  }
  return compiled;
}

Result<> run_conformance_case(Env& env, CaseRun& trial, bool is_strict) {
  const Model& model = trial.spec.model;
  trial.call = {.function = model.function, .inputs = model.inputs};
  TRY(check_device(env, trial));
  ModuleRunner runner = TRY(ModuleRunner::open_unchecked(env, trial));
  const SharedLease lease = TRY(Machine(trial.spec.device.transport).share(env.progress));
  Result<> stock = run_stock(runner, trial);
  if (stock) {
    if (!model.expected.empty()) {
      trial.result.verification = {.status = VerificationStatus::match, .reference = trial.expected_from};
    }
    return is_strict && !model.expected.empty() ? compare_ourselves(env, trial, runner) : Result<>();
  }
  if (stock.error().kind == ErrorKind::mismatch) {
    const std::string tool_output = trial.tool_output;
    const Result<> ours = compare_ourselves(env, trial, runner);
    if (!ours && ours.error().kind == ErrorKind::mismatch) {
      stock.error().message = ours.error().message;
    } else if (ours) {
      stock.error().message +=
        fmt::format("\nthe largest error is {:.2g}, which paceline's own tolerance allows",
                    trial.result.verification.max_abs_error.value_or(0));
    }
    trial.tool_output = tool_output;
    trial.stage = Stage::verify;
    trial.result.verification.status = VerificationStatus::mismatch;
  }
  TRY(check_interrupt());
  return stock;
}

} // namespace paceline
