#include "report/exports/junit.hpp"

#include "base/enum.hpp"
#include "record/outcome.hpp"
#include "report/findings/findings.hpp"

namespace paceline {
namespace {

struct Element {
  std::string tag; // empty for a plain pass
  std::string type;
  std::string message;
};

std::string type_of(const CaseResult& result, Objection objection) {
  switch (objection) {
  case Objection::failed:
  case Objection::unmeasured:
    return std::string(name_of(result.failure()->kind));
  case Objection::base_unmeasured:
    return "base";
  case Objection::unexpected_pass:
    return "xpass";
  case Objection::slower:
    return "slower";
  case Objection::inconclusive:
    return "inconclusive";
  case Objection::unchecked:
    return "unchecked";
  case Objection::none:
    break;
  }
  return {};
}

Element element_of(const CaseResult& result, const Record& record) {
  if (const Objection objection = objection_to(result, record); objection != Objection::none) {
    const std::string message = describe_objection(result, objection);
    if (has_done_its_job(record)) {
      return {"skipped", "", "located: " + message};
    }
    return {is_finding(objection) ? "failure" : "error", type_of(result, objection), message};
  }

  // The rest do not fail, but not all of them are plain passes.
  const Failure failure = result.failure() != nullptr ? *result.failure() : Failure(); // only for its texts
  const std::string kind(name_of(failure.kind));
  if (result.outcome() == Outcome::xfail || result.outcome() == Outcome::skip) {
    return {"skipped", "",
            fmt::format("{}: {}", name_of(result.outcome()), result.reason.value_or(failure.signature))};
  }
  if (has_gated(result, Verdict::inconclusive)) {
    return {"skipped", "", describe_objection(result, Objection::inconclusive)};
  }
  if (result.base() != nullptr && !is_compared(result) && !record.bisect) {
    return {"skipped", "", "it works, but its base did not, so nothing was compared"};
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
    add(result, element_of(result, record));
  }
  if (const Shortfall shortfall = shortfall_of(record); shortfall != Shortfall::none) {
    add({.id = "(the whole run)"}, {"error", shortfall == Shortfall::incomplete ? "incomplete" : "nothing",
                                    std::string(name_of(shortfall))});
  }
  const std::string totals =
    fmt::format(R"(name="paceline" tests="{}" failures="{}" errors="{}" time="{:.3f}")", counts["test"],
                counts["failure"], counts["error"], time.count());
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} "
                     "skipped=\"{1}\">\n{2}  </testsuite>\n</testsuites>\n",
                     totals, counts["skipped"], cases);
}

} // namespace paceline
