#include "stages/execute/outputs.hpp"

#include "stages/shared/values.hpp"
#include "tensor/deviation.hpp"
#include "tensor/npy.hpp"

namespace paceline {
namespace {

// A result is written as .npy, or as bare bytes if its type is given.
struct OutputFile {
  std::string name; // empty if it is dropped
  std::optional<TensorType> raw_type;
};

Result<Value> value_in(const fs::path& file, const std::optional<TensorType>& raw_type) {
  if (raw_type) {
    TRY(check_raw(file, *raw_type));
    return Value{ValueForm::raw_file, *raw_type, file.string()};
  }
  return Value{ValueForm::npy_first, TRY(inspect_npy(file)).type, file.string()};
}

Result<std::vector<Value>> run_for_files(ModuleRunner& runner, const std::vector<OutputFile>& files) {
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

  std::vector outputs(files.size(), Value{ValueForm::ignored});
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (const OutputFile& file = files[i]; !file.name.empty()) {
      Result<Value> value = value_in(runner.output_on_host(file.name), file.raw_type);
      // On a full disk the tool leaves a short file, says nothing and exits 0.
      if (!value) {
        return fail(ErrorKind::disk, "iree-run-module did not write result {} whole; is the disk full?\n{}",
                    i + 1, value.error().message);
      }
      outputs[i] = std::move(*value);
    }
  }
  return outputs;
}

// The tool refuses most types that NumPy lacks, but writes packed integers as a truncated .npy file. That
// looks the same as a full disk.
bool may_lack_numpy_type(const Error& error) {
  return error.kind == ErrorKind::disk ||
         (error.kind == ErrorKind::error && contains(error.tool_output, "; outputting results"));
}

// NumPy has no bf16, f8 or i4, and a raw file has no shape, so the types are learnt from a run that prints
// them.
Result<std::vector<Value>> run_for_raw_files(ModuleRunner& runner, const std::vector<bool>& wanted) {
  auto types = TRY(print_result_types(runner));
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
                        Verification verification, Outputs missed) {
  verification.status = VerificationStatus::mismatch;
  verification.reference = rule.reference;
  verification.reason.reset();
  return {
    std::move(verification),
    Error{ErrorKind::mismatch,
          fmt::format("{} differs from {}{}{}: {}", output_title(index, rule), rule.reference, rule.occasion,
                      index < rule.result_count && rule.slices.contains(index)
                        ? " in the slice " + to_string(rule.slices.at(index))
                        : "",
                      rule.authority == Authority::none
                        ? replace_all(comparison.explanation, " wrong;", " changed;")
                        : comparison.explanation),
          comparison.agreement == Agreement::other_type ? "mismatch: metadata" : "mismatch: values"},
    std::move(missed)};
}

// Why a match with this tensor proves nothing, and what to do about it. Nothing if the match is meaningful.
std::optional<std::string> why_blind(const Tensor& expected, const ElementType& actual_type,
                                     const OutputRule& rule) {
  switch (blindness_of(expected, actual_type, rule.tolerance)) {
  case Blindness::none:
    return std::nullopt;
  case Blindness::nothing_finite:
    return "every expected element is NaN or infinite; give inputs within the function's domain, with "
           "--input";
  case Blindness::zero_would_match:
    break;
  }
  const bool is_float = actual_type.is_float();
  const bool is_exact = is_float ? rule.tolerance.atol == 0 : rule.tolerance.int_atol.value_or(0) == 0;
  const bool is_all_zero = blindness_of(expected, actual_type, {.atol = 0}) != Blindness::none;
  if (is_float && rule.tolerance.rtol >= 1 && !is_all_zero) {
    return "an rtol of 1 or more lets a constant 0 match too; give a smaller --rtol";
  }
  if (is_exact && rule.authority == Authority::stated) {
    return std::nullopt; // such as a class number that is meant to be 0
  }
  if (is_exact) {
    return "every expected element is 0, so a constant 0 would match too; give other inputs, with --input";
  }
  const char* const tolerance = is_float ? "atol" : "int-atol";
  return fmt::format(
    "every expected element is within {} of 0, so a constant 0 would match too; {}", tolerance,
    rule.authority == Authority::stated
      ? fmt::format("give a smaller --{0}, or --{0} 0 if the result must be exactly 0", tolerance)
      : fmt::format("give other inputs with --input, or a smaller --{}", tolerance));
}

void add_match(Verification& verification, const std::string& reference) {
  if (verification.status != VerificationStatus::match || !verification.reference) {
    verification.reference = reference;
  } else if (*verification.reference != reference &&
             !verification.reference->ends_with(" and " + reference)) {
    *verification.reference += " and " + reference;
  }
  verification.status = VerificationStatus::match;
  verification.reason.reset();
}

Result<Missed> kept_on_disk(const Outputs& outputs, Store& store) {
  Missed missed{TRY(store.scratch())};
  for (const std::optional<Tensor>& tensor : outputs) {
    const fs::path file = missed.folder / fmt::format("{}.bin", missed.outputs.size());
    if (tensor) {
      TRY(write_file(file, tensor->bytes));
    }
    missed.outputs.push_back(tensor ? Value{ValueForm::raw_file, tensor->type, file.string()}
                                    : Value{ValueForm::ignored});
  }
  return missed;
}

// Nothing where all of the output is compared.
std::optional<Tensor> compared_part(const std::optional<Tensor>& output, std::size_t index,
                                    const OutputRule& rule) {
  if (!output || index >= rule.result_count || !rule.slices.contains(index)) {
    return std::nullopt;
  }
  Result<Tensor> part = part_of(*output, rule.slices.at(index));
  return part ? std::optional(std::move(*part)) : std::nullopt;
}

// IREE's tools, and so a repro folder, can only expect whole outputs. Each expected slice is therefore padded
// with the actual output.
Outputs made_whole(Outputs parts, const Outputs& actual, const std::vector<Value>& values) {
  for (std::size_t i = 0; i < std::min(parts.size(), values.size()); ++i) {
    std::optional<Tensor>& part = parts[i];
    if (const std::optional<Tensor>& whole = actual[i]; part && whole && !values[i].slice.empty()) {
      Result<Tensor> filled = with_part(*whole, values[i].slice, with_floats_as(*part, whole->type.element));
      part = filled ? std::optional(std::move(*filled)) : std::nullopt;
    }
  }
  return parts;
}

} // namespace

Result<std::vector<std::optional<TensorType>>> print_result_types(ModuleRunner& runner) {
  Job job = runner.job(RuntimeTool::run_module, {});
  job.argv.emplace_back("--output_max_element_count=0");
  job.capture_limit = std::size_t{256} << 20U; // it still prints five bytes for each row
  return parse_result_types(TRY(runner.run(RuntimeTool::run_module, job)).out);
}

Result<std::vector<Value>> produce_output_files(ModuleRunner& runner, const std::vector<bool>& wanted) {
  const SharedLease lease = TRY(runner.machine().share(runner.env().locks));
  std::vector<OutputFile> files(wanted.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].name = wanted[i] ? fmt::format("output{}.npy", i) : "";
  }
  const std::size_t commands_before = runner.log().commands.size();
  auto outputs = run_for_files(runner, files);
  if (!outputs && may_lack_numpy_type(outputs.error())) {
    runner.log().commands.resize(commands_before); // nobody needs to repeat that one
    return run_for_raw_files(runner, wanted);
  }
  return outputs;
}

Result<Outputs> produce_outputs(ModuleRunner& runner, const std::vector<bool>& wanted) {
  Outputs outputs;
  for (const Value& value : TRY(produce_output_files(runner, wanted))) {
    outputs.push_back(value.names_file() ? std::optional(TRY(load_value(value, value.type.element)))
                                         : std::nullopt);
  }
  return outputs;
}

std::string output_title(std::size_t index, const OutputRule& rule) {
  if (rule.sequence) {
    return rule.sequence->outputs.at(index).title;
  }
  const bool is_result = index < rule.result_count;
  return fmt::format("{} {}{}", is_result ? "result" : "argument",
                     index + 1 - (is_result ? 0 : rule.result_count),
                     rule.function.empty() ? "" : " of " + rule.function);
}

OutputCheck check_outputs(const Outputs& actual, const Outputs& expected, const OutputRule& rule,
                          const Checked& earlier) {
  if (actual.size() != expected.size()) {
    return {{.status = VerificationStatus::mismatch, .reference = rule.reference},
            Error{ErrorKind::mismatch,
                  fmt::format("{} returns {}, and {} has {}", rule.function,
                              count_of(actual.size(), "result"), rule.reference, expected.size()),
                  "mismatch: metadata"}};
  }
  Verification verification = earlier.verification;
  Coverage coverage = earlier.coverage;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::optional<Tensor> our_part = compared_part(actual[i], i, rule);
    const std::optional<Tensor> their_part =
      rule.authority == Authority::stated ? std::nullopt : compared_part(expected[i], i, rule);
    const std::optional<Tensor>& ours = our_part ? our_part : actual[i];
    const std::optional<Tensor>& theirs = their_part ? their_part : expected[i];
    if (!ours || !theirs) {
      continue;
    }
    const TensorComparison comparison = compare_tensors(*ours, *theirs, rule.tolerance);
    if (comparison.agreement != Agreement::other_type) {
      verification.max_abs_error = std::max(verification.max_abs_error.value_or(0), comparison.max_abs_error);
    }
    if (comparison.agreement != Agreement::match) {
      return mismatch_at(i, comparison, rule, verification, expected);
    }
    const std::string title = output_title(i, rule);
    if (const auto why = why_blind(*theirs, ours->type.element, rule); !why) {
      coverage.told.insert(title);
      coverage.blind.erase(title);
      add_match(verification, rule.reference);
    } else if (!coverage.told.contains(title)) {
      coverage.blind.emplace(title, *why);
    }
  }
  if (coverage.doubt) {
    verification = {.reference = verification.reference.value_or(rule.reference), .reason = coverage.doubt};
  } else if (!coverage.blind.empty()) {
    const auto& [title, why] = *coverage.blind.begin();
    verification.reference = verification.reference.value_or(rule.reference);
    verification.reason = fmt::format("{} is unchecked: {}", title, why);
  }
  return {.verification = verification, .coverage = coverage};
}

Result<OutputCheck> check_against_values(const Outputs& actual, const std::vector<Value>& values,
                                         const OutputRule& rule) {
  Outputs expected(actual.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].form == ValueForm::ignored) {
      continue;
    }
    const std::optional<Tensor>& result = actual[i];
    if (!result) {
      return bad_input("{} is not a tensor, so it cannot be checked; expect (ignored)",
                       output_title(i, rule));
    }
    // A file may hold the reference in a more precise type, but the type of a literal must match.
    if (values[i].form == ValueForm::literal && !same_storage(values[i].type.element, result->type.element)) {
      return mismatch_at(i, other_type(result->type, values[i].type), rule, {}, {});
    }
    expected[i] = TRY(load_value(values[i], result->type.element));
    if (const Slice& slice = values[i].slice; !slice.empty()) {
      TRY(at(output_title(i, rule), part_of(*result, slice)));
    }
  }
  OutputCheck check = check_outputs(actual, expected, rule);
  check.missed = made_whole(std::move(check.missed), actual, values);
  return check;
}

OutputRule output_rule_of(const CaseRun& run, std::string reference, Authority authority) {
  OutputRule rule{.function = run.prepared.call.function,
                  .reference = std::move(reference),
                  .tolerance = run.spec().model.tolerance,
                  .authority = authority,
                  .sequence = run.prepared.call.sequence};
  // Outside its slice, a result may hold padding on which two builds need not agree. A buffer is state, so
  // two builds must agree on all of it.
  for (std::size_t i = 0; const Value& expected : run.prepared.expected.values) {
    const bool is_state = rule.sequence && rule.sequence->outputs[i].is_state;
    if (!expected.slice.empty() && (authority == Authority::stated || !is_state)) {
      rule.slices[i] = expected.slice;
    }
    ++i;
  }
  return rule;
}

Result<> accept_check(CaseRun& run, OutputCheck check, const std::optional<Probe>& probe) {
  run.checked.verification = std::move(check.verification);
  run.checked.coverage = std::move(check.coverage);
  if (!check.mismatch) {
    return {};
  }
  if (auto missed = kept_on_disk(check.missed, run.env().artifacts); missed && !check.missed.empty()) {
    missed->probe = probe;
    run.checked.missed = std::make_shared<const Missed>(std::move(*missed));
  }
  return run.fail_in(Stage::verify, *check.mismatch);
}

} // namespace paceline
