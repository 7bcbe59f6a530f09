#include "report/findings/changes.hpp"

#include "plan/case.hpp"
#include "report/findings/rerun.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/causes.hpp"
#include "report/parts/explanation.hpp"
#include "stages/shared/settings.hpp"

#include <cmath>

namespace paceline {
namespace {

// The interval narrows with the square root of the time. To end the doubt, it must fit the margin wherever
// the ratio lies.
Seconds budget_for_a_verdict(double low, double high, const Record& record) {
  constexpr double k_decisive_doubt = 0.02;
  constexpr double k_largest_factor = 30;
  const double doubt = std::sqrt(high / low) - 1;
  const std::string given = given_value(record, "--budget").value_or("");
  const Duration budget =
    parse_duration(parse_number<double>(given) ? given + "s" : given).value_or(k_comparing_budget);
  const double factor = std::clamp(std::ceil(std::pow(doubt / k_decisive_doubt, 2)), 2.0, k_largest_factor);
  return std::max<Seconds>(factor * budget, k_comparing_budget);
}

Strings cures_for_noise(const CaseResult& result, const Record& record) {
  constexpr double k_busy_cores = 0.4;
  Strings cures;
  if (result.measurement && result.measurement->other_load > k_busy_cores) {
    cures.emplace_back("on an idle host");
  }
  if (has_workers({.driver = result.setup.driver}) && !result.setup.is_prebuilt &&
      !given_value(record, "--head-device")) {
    cures.emplace_back("with --device local-sync");
  }
  return cures;
}

} // namespace

std::string subject_of(Metric metric, std::string_view id) {
  return metric == Metric::latency ? std::string(id)
                                   : fmt::format("The {} of {}", replace_all(name_of(metric), "_", " "), id);
}

Finding change_finding(const CaseResult& result, const Comparison& comparison, const Record& record,
                       std::string_view subject, std::string_view since) {
  Finding finding{Line{{{subject_of(comparison.metric, subject) + " is "},
                        verdict_span(comparison),
                        {fmt::format("{} ({})", since, describe_values(comparison))}}}};
  if (has_interval(comparison.metric)) {
    append(finding.sentence, because_clause(result, comparison.ratio));
    if (const std::optional<Line> why = why_no_cause(result)) {
      finding.notes.push_back(*why);
    }
  }
  finding.sentence.spans.push_back({"."});
  if (comparison.verdict != Verdict::slower) {
    return finding;
  }
  append(finding.notes, conclusions_of_search(result));
  if (result.explanation && result.repro) {
    finding.notes.push_back(bug_report_line(*result.repro));
  } else if (comparison.basis != Basis::stored && !given_value(record, "--explain")) {
    finding.purpose = "To look for a cure";
    finding.command = rerun_command(record, result, {"--explain"});
  }
  return finding;
}

Finding inconclusive_finding(const CaseResult& result, const Comparison& comparison, const Record& record) {
  const bool has_range = comparison.low > 0 && comparison.high && std::isfinite(*comparison.high);
  const double low = comparison.low.value_or(1);
  const double high = comparison.high.value_or(1);
  Finding finding{Line{
    {{subject_of(comparison.metric, result.id) + " is "},
     verdict_span(comparison),
     {has_range ? fmt::format(": it may be anywhere from {}.", format_change(low, high, comparison.metric))
                : ": there were too few runs for an interval."}}}};
  if (comparison.basis == Basis::stored) {
    return finding;
  }
  if (const Strings cures = cures_for_noise(result, record);
      !cures.empty() && has_interval(comparison.metric)) {
    finding.notes.push_back(line_of(fmt::format("There is less noise {}.", join(cures, ", or "))));
  }
  finding.purpose = "To measure for longer";
  finding.command = rerun_command(
    record, result, {fmt::format("--budget={:.0f}s", budget_for_a_verdict(low, high, record).count())});
  return finding;
}

} // namespace paceline
