#include "report/exports/junit.hpp"

#include "base/enum.hpp"
#include "record/outcome.hpp"
#include "report/views/compare_report.hpp"

namespace paceline {
namespace {

struct Element {
  std::string tag; // empty for a plain pass
  std::string type;
  std::string message;
};

std::string describe_verdicts(const CaseResult& result, Verdict verdict) {
  Strings parts;
  for (const Comparison& comparison : result.compared().metrics) {
    if (comparison.gated && comparison.verdict == verdict) {
      parts.push_back(fmt::format("{} {}", name_of(comparison.metric), format_ratio(comparison.ratio)));
    }
  }
  return fmt::format("{}: {}", name_of(verdict), join(parts, ", "));
}

Element element_of(const CaseResult& result, bool fail_on_inconclusive) {
  const Failure failure = result.failure() != nullptr ? *result.failure() : Failure(); // only for its texts
  const std::string kind(name_of(failure.kind));
  if (result.outcome() == Outcome::fail || result.outcome() == Outcome::error) {
    return {result.outcome() == Outcome::fail ? "failure" : "error", kind, failure.message};
  }
  if (result.outcome() == Outcome::xpass) {
    return {"failure", "xpass", "passed unexpectedly"};
  }
  if (result.outcome() == Outcome::xfail || result.outcome() == Outcome::skip) {
    return {"skipped", "",
            fmt::format("{}: {}", name_of(result.outcome()), result.reason.value_or(failure.signature))};
  }
  if (result.base() != nullptr && result.base()->outcome() == Outcome::error) {
    return {"error", "base", result.base()->failure()->message};
  }
  for (const Verdict verdict : {Verdict::slower, Verdict::inconclusive}) {
    if (has_gated(result, verdict)) {
      const bool fails = verdict == Verdict::slower || fail_on_inconclusive;
      return {fails ? "failure" : "skipped", fails ? std::string(name_of(verdict)) : "",
              describe_verdicts(result, verdict)};
    }
  }
  if (result.measured_on) {
    return {"skipped", "", "its device is missing; it passed on the fallback " + *result.measured_on};
  }
  return result.outcome() == Outcome::flaky
           ? Element{"flakyFailure", kind,
                     fmt::format("failed {} of {} times\n{}", result.failed_attempts, result.attempts,
                                 failure.message)}
           : Element();
}

} // namespace

std::string render_junit(const Record& record) {
  std::map<std::string, std::size_t> counts; // by tag
  Seconds time{};
  std::string cases;
  const auto add = [&](const CaseResult& result, const Element& element) {
    ++counts[element.tag];
    ++counts["test"];
    time += result.elapsed;
    cases += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)", name_of(record.command),
                         escape_markup(result.id), result.elapsed.count());
    if (!element.tag.empty()) {
      const std::string details =
        element.tag == "skipped" ? "" : fmt::format("{}\n\n{}", element.message, join(result.commands, "\n"));
      cases += fmt::format(R"(<{0}{1} message="{2}">{3}</{0}>)", element.tag,
                           element.type.empty() ? "" : fmt::format(R"( type="{}")", element.type),
                           escape_markup(first_line(element.message)), escape_markup(details));
    }
    cases += "</testcase>\n";
  };
  for (const CaseResult& result : record.cases) {
    add(result, element_of(result, record.fail_on_inconclusive));
  }
  if (!record.complete) {
    add({.id = "(the whole run)"}, {"error", "incomplete", "the run is incomplete"});
  }
  const std::string totals =
    fmt::format(R"(name="paceline" tests="{}" failures="{}" errors="{}" time="{:.3f}")", counts["test"],
                counts["failure"], counts["error"], time.count());
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} "
                     "skipped=\"{1}\">\n{2}  </testsuite>\n</testsuites>\n",
                     totals, counts["skipped"], cases);
}

} // namespace paceline
