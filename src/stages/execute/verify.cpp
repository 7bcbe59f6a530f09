#include "stages/execute/verify.hpp"

#include "stages/shared/values.hpp"
#include "tensor/npy.hpp"

namespace paceline {
namespace {

// A result is written as .npy, or as bare bytes if its type is given.
struct OutputFile {
  std::string name; // empty if it is dropped
  std::optional<TensorType> raw_type;
};

Result<Outputs> run_for_files(ModuleRunner& runner, const std::vector<OutputFile>& files) {
  Strings flags;
  Strings names;
  for (const OutputFile& file : files) {
    flags.push_back(file.name.empty() ? "--output=" : "--output=@" + runner.output_on_device(file.name));
    names.push_back(file.name);
  }
  std::erase(names, "");
  TRY(runner.run(RuntimeTool::run_module, runner.job(RuntimeTool::run_module, flags, names)));

  Outputs outputs(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (const OutputFile& file = files[i]; !file.name.empty()) {
      const fs::path path = runner.output_on_host(file.name);
      auto tensor = file.raw_type ? read_raw(path, *file.raw_type) : read_npy(path);
      // On a full disk the tool leaves a short file, says nothing and exits 0.
      if (!tensor) {
        return fail(ErrorKind::disk, "iree-run-module did not write result {} whole; is the disk full?\n{}",
                    i + 1, tensor.error().message);
      }
      outputs[i] = std::move(*tensor);
    }
  }
  return outputs;
}

// NumPy has no bf16 or f8, and a raw file has no shape, so the types are learnt from a run that prints them.
Result<Outputs> run_for_raw_files(ModuleRunner& runner, const std::vector<bool>& wanted) {
  Job job = runner.job(RuntimeTool::run_module, {});
  job.argv.emplace_back("--output_max_element_count=0");
  job.capture_limit = std::size_t{256} << 20U; // it still prints five bytes for each row
  auto types = parse_result_types(TRY(runner.run(RuntimeTool::run_module, job)).out);
  types.resize(wanted.size());
  std::vector<OutputFile> files(wanted.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (wanted[i] && types[i]) {
      files[i] = {fmt::format("output{}.bin", i), types[i]};
    }
  }
  return run_for_files(runner, files);
}

Failed mismatch(CaseRun& trial, std::size_t index, const TensorComparison& comparison) {
  Verification& verification = trial.result.verification;
  verification.status = VerificationStatus::mismatch;
  return Failed(Error{
    ErrorKind::mismatch,
    fmt::format("result {}{}{} differs from {}: {}", index + 1, trial.call.function.empty() ? "" : " of ",
                trial.call.function, verification.reference.value_or(""), comparison.explanation),
    comparison.agreement == Agreement::other_type ? "mismatch: metadata" : "mismatch: values",
  });
}

Result<Outputs> verify_against_values(CaseRun& trial, ModuleRunner& runner, bool wants_outputs) {
  const std::vector<Value>& values = trial.spec.model.expected;
  std::vector<bool> wanted(trial.call.result_count, wants_outputs);
  for (std::size_t i = 0; i < values.size(); ++i) {
    wanted[i] = values[i].form != ValueForm::ignored;
  }
  Outputs actual = TRY(produce_outputs(runner, trial, wanted));

  trial.stage = Stage::verify;
  Outputs expected(actual.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<Tensor>& result = actual[i];
    if (wanted[i] && !result) {
      return bad_input("result {} of {} is not a tensor, so it cannot be checked; expect (ignored)", i + 1,
                       trial.call.function);
    }
    if (!result) {
      continue;
    }
    // A file may hold a more precise reference, but a literal says what the type must be.
    if (values[i].form == ValueForm::literal && !same_storage(values[i].type.element, result->type.element)) {
      trial.result.verification.reference = trial.expected_from;
      return mismatch(trial, i, other_type(result->type, values[i].type));
    }
    expected[i] = TRY(load_value(values[i], result->type.element));
  }
  TRY(check_outputs(trial, actual, expected, trial.expected_from));
  return actual;
}

Result<Outputs> verify_against_target(Env& env, CaseRun& trial, ModuleRunner& runner) {
  const std::vector<bool> all(trial.call.result_count, true);
  Outputs actual = TRY(produce_outputs(runner, trial, all));
  const std::string reference = fmt::format("the target {}", trial.spec.model.reference.target);
  trial.stage = Stage::verify;
  ModuleRunner reference_runner = TRY(at(reference, ModuleRunner::open_reference(env, trial)));
  TRY(check_outputs(trial, actual, TRY(at(reference, produce_outputs(reference_runner, trial, all))),
                    reference));
  return actual;
}

// A module compared with itself would match whatever it computes.
bool is_own_reference(const CaseRun& trial) {
  return trial.reference_module && trial.reference_module->sha256 == trial.module.sha256 &&
         trial.spec.reference_build && trial.spec.reference_build->device.name == trial.spec.device.name;
}

} // namespace

Result<Outputs> produce_outputs(ModuleRunner& runner, CaseRun& trial, const std::vector<bool>& wanted) {
  std::vector<OutputFile> files(wanted.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].name = wanted[i] ? fmt::format("output{}.npy", i) : "";
  }
  const std::size_t commands_before = trial.result.commands.size();
  auto outputs = run_for_files(runner, files);
  if (!outputs && outputs.error().kind == ErrorKind::error &&
      contains(trial.tool_output, "; outputting results")) {
    trial.result.commands.resize(commands_before);
    trial.tool_output.clear();
    return run_for_raw_files(runner, wanted);
  }
  return outputs;
}

Result<> check_outputs(CaseRun& trial, const Outputs& actual, const Outputs& expected,
                       std::string_view reference) {
  trial.stage = Stage::verify;
  Verification& verification = trial.result.verification;
  if (actual.size() != expected.size()) {
    verification = {.status = VerificationStatus::mismatch, .reference = std::string(reference)};
    return Failed(Error{ErrorKind::mismatch,
                        fmt::format("{} returns {}, and {} has {}", trial.call.function,
                                    count_of(actual.size(), "result"), reference, expected.size()),
                        "mismatch: metadata"});
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::optional<Tensor>& ours = actual[i];
    const std::optional<Tensor>& theirs = expected[i];
    if (!ours || !theirs) {
      continue;
    }
    const TensorComparison comparison = compare_tensors(*ours, *theirs, trial.spec.model.tolerance);
    verification.reference = reference;
    if (comparison.agreement != Agreement::other_type) {
      verification.max_abs_error = std::max(verification.max_abs_error.value_or(0), comparison.max_abs_error);
    }
    if (comparison.agreement != Agreement::match) {
      trial.missed_outputs = expected;
      return mismatch(trial, i, comparison);
    }
    verification.status = VerificationStatus::match;
  }
  return {};
}

Result<Outputs> verify(Env& env, CaseRun& trial, ModuleRunner& runner, bool wants_outputs) {
  trial.stage = Stage::run;
  if (is_own_reference(trial)) {
    trial.warn(fmt::format("its module is that of the reference target {}, so its outputs are unchecked",
                           trial.spec.model.reference.target));
  } else if (trial.reference_module) {
    return verify_against_target(env, trial, runner);
  }
  return verify_against_values(trial, runner, wants_outputs);
}

} // namespace paceline
