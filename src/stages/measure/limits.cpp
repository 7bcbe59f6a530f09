#include "stages/measure/limits.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "record/reading.hpp"
#include "stats/steps.hpp"

namespace paceline {
namespace {

bool is_answered(const StoppingRule& rule, std::span<const double> samples) {
  const auto interval = median_interval(samples);
  return interval && (!rule.width || interval->high - interval->low <= *rule.width * median(samples)) &&
         (!rule.limit || decide_limit(samples, *rule.limit, rule.gates) != LimitStatus::undecided);
}

} // namespace

Result<LimitResult> check_limit(const Limit& limit, std::vector<double> samples, const StoppingRule& rule,
                                Meter& meter, const ExclusiveLease& lease) {
  const auto sample = [&] { return meter.sample(limit.metric, lease); };
  if (is_exact(limit.metric)) {
    const double value = TRY(sample()).value;
    return LimitResult{limit.metric, limit.bound, value,
                       value > limit.bound ? LimitStatus::exceeded : LimitStatus::within};
  }
  if (samples.empty()) {
    samples = TRY(take_samples(rule, sample));
  }
  LimitResult result{limit.metric, limit.bound, median(samples),
                     decide_limit(samples, limit.bound, rule.gates), limit.from_history};
  while (limit.from_history && result.status == LimitStatus::exceeded &&
         result.repeats.size() < k_repeats_of_suspect) {
    TRY(sleep_for(1s)); // for whatever disturbed it to pass
    const std::vector<double> again = TRY(take_samples(rule, sample));
    result.repeats.push_back(median(again));
    result.status = decide_limit(again, limit.bound, rule.gates);
  }
  return result;
}

std::optional<Error> complaint_about(const std::vector<LimitResult>& limits) {
  Strings complaints;
  Strings metrics;
  for (const LimitResult& limit : limits) {
    if (limit.status == LimitStatus::exceeded) {
      metrics.emplace_back(name_of(limit.metric));
      complaints.push_back(fmt::format(
        "{} is {}, over the limit of {}{}", name_of(limit.metric),
        format_metric(limit.metric, limit.value.value_or(0)), format_metric(limit.metric, limit.bound),
        limit.from_history
          ? " from its history, and so were two repeats; if that is meant, see `paceline history accept`"
          : ""));
    }
  }
  if (complaints.empty()) {
    return std::nullopt;
  }
  return Error{ErrorKind::exceeded, join(complaints, "\n"), "exceeded: " + join(metrics, ", ")};
}

Result<std::vector<double>> take_samples(const StoppingRule& rule,
                                         const std::function<Result<Sample>()>& sample) {
  const std::size_t fewest = rule.limit ? samples_to_exceed(rule.gates) : k_fewest_samples;
  std::vector<double> samples;
  Duration spent{};
  while (!is_answered(rule, samples) && (spent < rule.budget || samples.size() < fewest)) {
    const Sample taken = TRY(sample());
    samples.push_back(taken.value);
    spent += taken.cost;
  }
  return samples;
}

} // namespace paceline
