#include "report/findings/findings.hpp"

#include "report/findings/changes.hpp"
#include "report/findings/failures.hpp"
#include "report/findings/rerun.hpp"
#include "report/findings/urgency.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/groups.hpp"

namespace paceline {
namespace {

std::string describe_verdicts(const CaseResult& result, Verdict verdict) {
  Strings parts;
  for (const Comparison& comparison : result.compared().metrics) {
    if (comparison.gated && comparison.verdict == verdict) {
      parts.push_back(
        fmt::format("{} {}", name_of(comparison.metric), format_change(comparison.ratio, comparison.metric)));
    }
  }
  return fmt::format("{}: {}", name_of(verdict), join(parts, ", "));
}

bool fails_unexpectedly(const CaseResult& result) {
  return result.failure() != nullptr && result.outcome() != Outcome::xfail;
}

// Cases with the same key share one finding.
std::string sharing_key(const CaseResult& result, const Record& record) {
  const Objection objection = objection_to(result, record);
  if (fails_unexpectedly(result) && !result.explanation) {
    // Conformance cases are too many to tell apart by their messages.
    const Failure& failure = *result.failure();
    const std::string_view of_base = result.base() != nullptr ? name_of(result.base()->outcome()) : "";
    return fmt::format("{} {} {} {} {}", name_of(result.outcome()), name_of(failure.stage), of_base,
                       result.failed_attempts, result.conformance ? failure.signature : failure.message);
  }
  if (objection == Objection::unexpected_pass && result.conformance) {
    return "xpass";
  }
  if (objection == Objection::unchecked && result.base() == nullptr) {
    return "unchecked " + why_unchecked(result);
  }
  return "case " + result.id;
}

Finding unexpected_pass_finding(const std::string& ids, const CaseResult& first, const Record& record) {
  Finding finding{Line{{{ids + " "}, {"passed unexpectedly", Tone::bad}, {"."}}}};
  if (!first.conformance) {
    finding.notes = {line_of(fmt::format(
      "If the fault is fixed, remove the case's xfail ({}) from the suite.", first.reason.value_or("")))};
  } else if (!given_value(record, "--update-config")) {
    finding.notes = {line_of("--update-config takes such cases off the lists of expected failures.")};
  }
  return finding;
}

void add_changes(std::vector<Finding>& findings, const CaseResult& result, Verdict verdict,
                 const Record& record) {
  for (const Comparison& comparison : result.compared().metrics) {
    if (comparison.gated && comparison.verdict == verdict) {
      findings.push_back(change_finding(result, comparison, record, result.id));
    }
  }
}

// The advice would be much the same for each, so only the first has it.
void add_inconclusive(std::vector<Finding>& findings, const Ranking& ranking, const Record& record) {
  const std::size_t before = findings.size();
  for (const CaseResult* result : ranking.cases) {
    for (const Comparison& comparison : result->compared().metrics) {
      if (comparison.gated && comparison.verdict == Verdict::inconclusive && is_compared(*result)) {
        Finding finding = inconclusive_finding(*result, comparison, record);
        findings.push_back(findings.size() == before ? std::move(finding) : Finding{finding.sentence});
      }
    }
  }
}

void add_findings(std::vector<Finding>& findings, const std::vector<const CaseResult*>& results,
                  const Record& record) {
  const CaseResult& first = *results.front();
  Strings ids(results.size());
  std::ranges::transform(results, ids.begin(), &CaseResult::id);
  if (fails_unexpectedly(first)) {
    findings.push_back(failure_finding(results, record));
  } else if (first.outcome() == Outcome::xpass) {
    findings.push_back(unexpected_pass_finding(list_ids(ids), first, record));
  } else if (first.outcome() == Outcome::flaky) {
    findings.push_back(
      {Line{{{first.id + " "},
             {"is flaky", Tone::caution},
             {fmt::format(": it failed in {} of {} attempts.", first.failed_attempts, first.attempts)}}}});
  }
  const CaseResult* const base = first.base();
  const bool only_base_fails = first.failure() == nullptr && base != nullptr && fails_unexpectedly(*base);
  if (objection_to(first, record) == Objection::base_unmeasured || (only_base_fails && !is_compared(first))) {
    findings.push_back(base_failure_finding(first));
  }
  for (const CaseResult* result : results) {
    add_changes(findings, *result, Verdict::slower, record);
  }
  if (objection_to(first, record) == Objection::unchecked) {
    findings.push_back({Line{
      {{list_ids(ids) + " "}, {"failed --fail-on unchecked", Tone::bad}, {": " + why_unchecked(first)}}}});
  }
}

} // namespace

std::vector<Finding> findings_of(const Record& record) {
  const Ranking ranking = worst_first(record);
  Groups<const CaseResult*> groups;
  for (const CaseResult* result : ranking.cases) {
    groups.add(sharing_key(*result, record), result);
  }
  std::vector<Finding> findings;
  bool has_inconclusive = false;
  for (auto [key, results] : groups) {
    // The smallest of the conformance cases is the best one to look into.
    std::ranges::stable_sort(results, {}, [](const CaseResult* result) {
      return result->conformance ? result->conformance->bytes : 0;
    });
    // With --fail-on, inconclusive cases have a place among those that decide the exit code.
    if (objection_to(*results.front(), record) == Objection::inconclusive &&
        !std::exchange(has_inconclusive, true)) {
      add_inconclusive(findings, ranking, record);
    }
    add_findings(findings, results, record);
  }
  if (!has_inconclusive) {
    add_inconclusive(findings, ranking, record);
  }
  for (const CaseResult* result : ranking.cases) {
    if (is_compared(*result)) {
      add_changes(findings, *result, Verdict::faster, record);
    }
  }
  return findings;
}

std::string describe_objection(const CaseResult& result, Objection objection) {
  switch (objection) {
  case Objection::failed:
  case Objection::unmeasured:
    return result.failure()->message;
  case Objection::base_unmeasured:
    return result.base()->failure()->message;
  case Objection::unexpected_pass:
    return "passed unexpectedly";
  case Objection::slower:
    return describe_verdicts(result, Verdict::slower);
  case Objection::inconclusive:
    return describe_verdicts(result, Verdict::inconclusive);
  case Objection::unchecked:
    return "unchecked: " + why_unchecked(result);
  case Objection::none:
    break;
  }
  return {};
}

} // namespace paceline
