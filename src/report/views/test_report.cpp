#include "report/views/test_report.hpp"

#include "base/files.hpp"
#include "diagnose/crash.hpp"
#include "record/outcome.hpp"
#include "report/findings/findings.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/fault.hpp"
#include "report/parts/warnings.hpp"

namespace paceline {
namespace {

using Results = std::vector<const CaseResult*>;

std::string describe_failure(const Failure& failure) {
  const bool is_compile = failure.stage == Stage::compile;
  switch (failure.kind) {
  case ErrorKind::crash:
    return is_compile ? "compiler crash" : "run crash";
  case ErrorKind::mismatch:
    return "wrong values";
  case ErrorKind::timeout:
    return is_compile ? "timeout in compile" : "timeout in run";
  case ErrorKind::out_of_memory:
    return "out of memory";
  case ErrorKind::sanitizer:
    return "sanitizer finding";
  default:
    return is_compile ? "compile error" : "run error";
  }
}

// Largest group first, and in each the smallest case first.
std::vector<Results> by_signature(const Record& record, const std::vector<Outcome>& outcomes) {
  std::map<std::pair<std::string, std::string>, Results> groups;
  for (const CaseResult& result : record.cases) {
    if (result.failure() != nullptr && has(outcomes, result.outcome())) {
      groups[{test_state(result).text, result.failure()->signature}].push_back(&result);
    }
  }
  std::vector<Results> sorted;
  for (auto& [key, group] : groups) {
    std::ranges::stable_sort(
      group, {}, [](const CaseResult* result) { return result->conformance.value_or(Conformance()).bytes; });
    sorted.push_back(std::move(group));
  }
  std::ranges::stable_sort(sorted, std::greater(), &Results::size);
  return sorted;
}

void add_expected_failures(Document& document, const Record& record) {
  constexpr std::size_t k_groups_shown = 8;
  const std::vector<Results> groups = by_signature(record, {Outcome::xfail});
  Table table{{{"cases", Align::right}, {"how"}, {"smallest", Align::left, true}, {"signature"}}};
  for (const Results& group : std::span(groups).first(std::min(groups.size(), k_groups_shown))) {
    const Failure& failure = *group.front()->failure();
    table.rows.push_back({{std::to_string(group.size())},
                          {describe_failure(failure)},
                          {fs::path(group.front()->id).parent_path().filename().string(), Tone::muted},
                          {shorten(failure.signature, 110)}});
  }
  if (!groups.empty()) {
    append(document, {Heading{fmt::format("Expected failures: {}{}",
                                          groups.size() > k_groups_shown ? "the most common of " : "",
                                          count_of(groups.size(), "signature"))},
                      std::move(table)});
  }
}

void add_ids(Document& document, const Results& results) {
  constexpr std::size_t k_cases_listed = 10;
  for (const CaseResult* result : std::span(results).first(std::min(results.size(), k_cases_listed))) {
    const bool has_rate =
      result->attempts > 1 && (result->outcome() == Outcome::flaky || result->attempts > 2);
    document.emplace_back(Line{
      {{result->id},
       {has_rate ? fmt::format("  failed {} of {} times", result->failed_attempts, result->attempts) : "",
        Tone::caution}}});
  }
  if (results.size() > k_cases_listed) {
    document.emplace_back(line_of(fmt::format("and {} more", results.size() - k_cases_listed), Tone::muted));
  }
}

void add_steady_cases(Document& document, const Record& record) {
  std::map<std::size_t, std::size_t> counts; // by attempts
  for (const CaseResult& result : record.cases) {
    if (result.outcome() == Outcome::pass && result.attempts > 1 &&
        !result.conformance.value_or(Conformance()).compile_only) {
      ++counts[result.attempts];
    }
  }
  for (const auto& [attempts, count] : counts) {
    append(document, {SectionEnd{},
                      line_of(fmt::format("{} failed 0 of {} times", count_of(count, "case"), attempts))});
  }
}

void add_changed_signatures(Document& document, const Record& record) {
  Table table{{{"case"}, {""}, {"signature"}}};
  for (const CaseResult& result : record.cases) {
    const auto was = result.conformance.value_or(Conformance()).expected_signature;
    if (result.outcome() == Outcome::xfail && result.failure() != nullptr && was &&
        !have_same_cause(*was, result.failure()->signature)) {
      table.rows.push_back({{result.id}, {"was", Tone::muted}, {*was}});
      table.rows.push_back({{}, {"now", Tone::muted}, {result.failure()->signature}});
    }
  }
  if (!table.rows.empty()) {
    append(document, {Heading{"Expected failures that now fail in another way", Tone::caution},
                      std::move(table), SectionEnd{}});
  }
}

void add_group(Document& document, const Results& group) {
  const CaseResult& smallest = *group.front();
  const Span state = test_state(smallest);
  const Failure& failure = *smallest.failure();
  const std::string how = state.text == describe_failure(failure) || smallest.outcome() == Outcome::error
                            ? state.text
                            : fmt::format("{}, {}", state.text, describe_failure(failure));
  document.emplace_back(
    Heading{fmt::format("{} ({}): {}", how, count_of(group.size(), "case"), failure.signature), state.tone});
  add_ids(document, group);
  add_failure_details(document, smallest);
}

} // namespace

Span test_state(const CaseResult& result) {
  if (result.outcome() == Outcome::xpass) {
    return {"unexpected pass", Tone::bad};
  }
  if (result.outcome() != Outcome::fail || result.failure() == nullptr) {
    return outcome_span(result.outcome());
  }
  const bool was_expected_elsewhere =
    result.conformance && !result.conformance->expected_stages.empty() && can_be_expected(*result.failure());
  return {was_expected_elsewhere ? "changed stage" : describe_failure(*result.failure()), Tone::bad};
}

Report test_report(const Record& record) {
  Report report{.totals = outcome_totals(record), .findings = findings_of(record)};
  Results passed;
  Results warned;
  std::vector<Span> states;
  for (const CaseResult& result : record.cases) {
    if (result.outcome() == Outcome::xpass) {
      passed.push_back(&result);
    }
    // A config without a CPU makes the compiler warn of that in every case.
    if (!result.warnings.empty()) {
      warned.push_back(&result);
    }
    if (const Span state = test_state(result); state.tone == Tone::bad) {
      states.push_back(state);
    }
    add_fault(report.overview, result);
  }
  add_changed_signatures(report.overview, record);
  add_steady_cases(report.overview, record);
  if (!states.empty()) {
    Line unexpected = totals_line(states);
    unexpected.spans.front().text += " not as expected";
    report.overview.emplace_back(std::move(unexpected));
  }
  report.warnings = warnings_about(warned);

  add_expected_failures(report.details, record);
  if (!passed.empty()) {
    report.details.emplace_back(
      Heading{fmt::format("unexpected pass ({})", count_of(passed.size(), "case")), Tone::bad});
    add_ids(report.details, passed);
  }
  for (const Results& group : by_signature(record, {Outcome::flaky, Outcome::fail, Outcome::error})) {
    add_group(report.details, group);
  }
  return report;
}

} // namespace paceline
