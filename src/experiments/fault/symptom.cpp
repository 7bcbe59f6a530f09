#include "experiments/fault/symptom.hpp"

#include "stages/shared/values.hpp"

namespace paceline {

Symptom symptom_of(const CaseRun& run, Duration budget) {
  using enum Symptom::Kind;
  const CaseFailed* const failed = run.failed();
  if (failed == nullptr) {
    return {nan};
  }
  const Failure& failure = failed->failure;
  if (failure.kind == ErrorKind::mismatch) {
    return {wrong_values};
  }
  const bool is_of_compile = failure.stage == Stage::compile;
  Symptom symptom{is_of_compile ? compile_failure : run_failure, failure.signature};
  if (failure.kind == ErrorKind::timeout) {
    // The timeout is shortened so that the budget allows this many tries, which is about what a search needs.
    constexpr int k_tries = 20;
    const Settings& settings = run.env().settings;
    symptom.timeout =
      std::min(is_of_compile ? settings.compile_timeout : settings.run_timeout,
               std::max<Duration>(std::chrono::round<std::chrono::seconds>(budget / k_tries), 10s));
  }
  return symptom;
}

Result<bool> is_tolerated(const CaseRun& run, const Value& actual, const Value& expected) {
  const Tensor ours = TRY(tensor_in(actual));
  const Tensor theirs = TRY(load_value(expected, ours.type.element));
  return compare_tensors(ours, theirs, run.spec().model.tolerance).agreement == Agreement::match;
}

Result<std::optional<Complaint>> complaint_of(const CaseRun& run, const Symptom& symptom, Workbench& bench) {
  using enum Symptom::Kind;
  if (symptom.kind != wrong_values && symptom.kind != nan) {
    return std::nullopt;
  }
  Store& store = bench.env().artifacts;
  const Missed* const missed = run.checked.missed.get();
  Complaint complaint{.call = run.module_call()};
  if (missed != nullptr && missed->probe) {
    complaint.call = probed(complaint.call, *missed->probe);
    complaint.is_first_call = missed->probe->driver_function.empty();
  }
  complaint.call.deadline = bench.deadline();
  complaint.call.call.inputs = TRY(settle_values(store, complaint.call.call.inputs));
  complaint.expected = missed != nullptr
                         ? missed->outputs
                         : TRY(settle_values(store, with_slices_ignored(run.prepared.expected.values)));
  std::vector wanted(std::max(complaint.expected.size(), run.prepared.call.result_count), true);
  for (std::size_t i = 0; i < complaint.expected.size(); ++i) {
    wanted[i] = complaint.expected[i].form != ValueForm::ignored;
  }
  complaint.actual = TRY(bench.call(complaint.call, run.toolchain(), wanted));
  complaint.deviations = TRY(deviations_of(complaint.actual.values, complaint.expected));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Value& value = complaint.actual.values[i];
    if (symptom.kind == nan) {
      complaint.deviations[i] = {value.names_file() && has_nan(TRY(tensor_in(value))) ? k_infinity : 0, 1};
    } else if (complaint.deviations[i].absolute > 0 && TRY(is_tolerated(run, value, complaint.expected[i]))) {
      complaint.deviations[i] = {};
    }
  }
  if (!complaint.deviations.empty() && complaint.error() > 0) {
    return complaint;
  }
  if (symptom.kind == nan) {
    return std::nullopt;
  }
  return bad_input("its output was within the tolerance when it was called again");
}

std::optional<std::uint64_t> line_objected_to(const CaseRun& run) {
  const CaseFailed* const failed = run.failed();
  const auto place = failed != nullptr
                       ? split_once(failed->failure.message, display_path(run.prepared.source.file) + ":")
                       : std::nullopt;
  return place ? parse_number<std::uint64_t>(place->second.substr(0, place->second.find(':'))) : std::nullopt;
}

} // namespace paceline
