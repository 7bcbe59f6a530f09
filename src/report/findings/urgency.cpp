#include "report/findings/urgency.hpp"

#include "record/comparison.hpp"
#include "record/outcome.hpp"

namespace paceline {
namespace {

// The order among the cases without an objection.
enum class Interest : std::uint8_t { doubtful, changed, none };

Interest interest_of(const CaseResult& result) {
  if (result.outcome() == Outcome::flaky || result.measured_on || has_gated(result, Verdict::inconclusive)) {
    return Interest::doubtful;
  }
  return has_changed(result.compared().metrics) ? Interest::changed : Interest::none;
}

std::pair<Objection, Interest> urgency_of(const CaseResult& result, const Record& record) {
  const Objection objection = objection_to(result, record);
  return {objection, objection == Objection::none ? interest_of(result) : Interest::none};
}

double worst_ratio(const CaseResult& result) {
  double worst = 0;
  for (const Comparison& comparison : result.compared().metrics) {
    worst = comparison.gated ? std::max(worst, comparison.ratio) : worst;
  }
  return worst;
}

} // namespace

Ranking worst_first(const Record& record) {
  Ranking ranking;
  for (const CaseResult& result : record.cases) {
    ranking.cases.push_back(&result);
    ranking.count += objection_to(result, record) != Objection::none ? 1U : 0U;
  }
  std::ranges::stable_sort(ranking.cases, {}, [&](const CaseResult* result) {
    return std::pair(urgency_of(*result, record), -worst_ratio(*result));
  });
  return ranking;
}

bool is_noteworthy(const CaseResult& result, const Record& record) {
  return urgency_of(result, record) != std::pair(Objection::none, Interest::none);
}

} // namespace paceline
