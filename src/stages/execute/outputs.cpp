#include "stages/execute/outputs.hpp"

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
  FlagList flags;
  Strings names;
  for (const OutputFile& file : files) {
    if (file.name.empty()) {
      flags.append(Flag("--output="));
    } else {
      flags.append(Flag("--output=@" + runner.output_on_device(file.name)));
      names.push_back(file.name);
    }
  }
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

OutputCheck mismatch_at(std::size_t index, const TensorComparison& comparison, const OutputRule& rule,
                        Checked checked) {
  checked.verification.status = VerificationStatus::mismatch;
  checked.verification.reference = rule.reference;
  const std::string of_function = rule.function.empty() ? "" : " of " + rule.function;
  return {std::move(checked),
          Error{ErrorKind::mismatch,
                fmt::format("result {}{} differs from {}: {}", index + 1, of_function, rule.reference,
                            comparison.explanation),
                comparison.agreement == Agreement::other_type ? "mismatch: metadata" : "mismatch: values"}};
}

} // namespace

Result<Outputs> produce_outputs(ModuleRunner& runner, const std::vector<bool>& wanted) {
  const SharedLease lease = TRY(runner.machine().share(runner.env().progress));
  std::vector<OutputFile> files(wanted.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].name = wanted[i] ? fmt::format("output{}.npy", i) : "";
  }
  const std::size_t commands_before = runner.log().commands.size();
  auto outputs = run_for_files(runner, files);
  if (!outputs && outputs.error().kind == ErrorKind::error &&
      contains(outputs.error().tool_output, "; outputting results")) {
    runner.log().commands.resize(commands_before); // nobody needs to repeat that one
    return run_for_raw_files(runner, wanted);
  }
  return outputs;
}

OutputCheck check_outputs(const Outputs& actual, const Outputs& expected, const OutputRule& rule,
                          const Verification& earlier) {
  if (actual.size() != expected.size()) {
    return {{{.status = VerificationStatus::mismatch, .reference = rule.reference}},
            Error{ErrorKind::mismatch,
                  fmt::format("{} returns {}, and {} has {}", rule.function,
                              count_of(actual.size(), "result"), rule.reference, expected.size()),
                  "mismatch: metadata"}};
  }
  Verification verification = earlier;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::optional<Tensor>& ours = actual[i];
    const std::optional<Tensor>& theirs = expected[i];
    if (!ours || !theirs) {
      continue;
    }
    const TensorComparison comparison = compare_tensors(*ours, *theirs, rule.tolerance);
    if (comparison.agreement != Agreement::other_type) {
      verification.max_abs_error = std::max(verification.max_abs_error.value_or(0), comparison.max_abs_error);
    }
    if (comparison.agreement != Agreement::match) {
      return mismatch_at(i, comparison, rule, {verification, expected});
    }
    verification.status = VerificationStatus::match;
    verification.reference = rule.reference;
  }
  return {{verification}};
}

Result<OutputCheck> check_against_values(const Outputs& actual, const std::vector<Value>& values,
                                         const OutputRule& rule, const Verification& earlier) {
  Outputs expected(actual.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].form == ValueForm::ignored) {
      continue;
    }
    const std::optional<Tensor>& result = actual[i];
    if (!result) {
      return bad_input("result {} of {} is not a tensor, so it cannot be checked; expect (ignored)", i + 1,
                       rule.function);
    }
    // A file may hold a more precise reference, but a literal says what the type must be.
    if (values[i].form == ValueForm::literal && !same_storage(values[i].type.element, result->type.element)) {
      return mismatch_at(i, other_type(result->type, values[i].type), rule, {earlier});
    }
    expected[i] = TRY(load_value(values[i], result->type.element));
  }
  return check_outputs(actual, expected, rule, earlier);
}

} // namespace paceline
