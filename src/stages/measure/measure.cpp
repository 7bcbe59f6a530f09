#include "stages/measure/measure.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "record/reading.hpp"
#include "stats/steps.hpp"

namespace paceline {
namespace {

struct Series {
  Metric metric = Metric::latency;
  std::vector<double> samples;
};

bool is_answered(const StoppingRule& rule, std::span<const double> samples) {
  const auto interval = median_interval(samples);
  return interval && (!rule.width || interval->high - interval->low <= *rule.width * median(samples)) &&
         (!rule.limit || decide_limit(samples, *rule.limit, rule.gates) != LimitStatus::undecided);
}

Result<LimitResult> check_limit(Env& env, CaseRun& trial, Meter& meter, const Limit& limit, std::size_t gates,
                                const Series& measured) {
  if (is_exact(limit.metric)) {
    const double value = TRY(exact_value(trial, limit.metric));
    return LimitResult{limit.metric, limit.bound, value,
                       value > limit.bound ? LimitStatus::exceeded : LimitStatus::within};
  }
  const StoppingRule rule{.budget = env.settings.budget, .limit = limit.bound, .gates = gates};
  const std::vector<double> samples = limit.metric == measured.metric
                                        ? measured.samples
                                        : TRY(take_samples(rule, [&] { return meter.sample(limit.metric); }));
  if (limit.metric == Metric::kernel_time) {
    trial.result.kernel_time = estimate_of(samples);
  }
  LimitResult result{limit.metric, limit.bound, median(samples), decide_limit(samples, limit.bound, gates),
                     limit.from_history};
  while (limit.from_history && result.status == LimitStatus::exceeded &&
         result.repeats.size() < k_repeats_of_suspect) {
    TRY(sleep_for(1s)); // for whatever disturbed it to pass
    const std::vector<double> again = TRY(take_samples(rule, [&] { return meter.sample(limit.metric); }));
    result.repeats.push_back(median(again));
    result.status = decide_limit(again, limit.bound, gates);
  }
  return result;
}

Result<> fail_if_exceeded(const std::vector<LimitResult>& limits) {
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
    return {};
  }
  return Failed(Error{ErrorKind::exceeded, join(complaints, "\n"), "exceeded: " + join(metrics, ", ")});
}

} // namespace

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

Result<> measure(Env& env, CaseRun& trial, Meter& meter, std::size_t gates) {
  const std::vector<Limit>& limits = trial.spec.limits;
  const Metric main = meter.is_instrumented() ? Metric::kernel_time : Metric::latency;
  StoppingRule rule{.budget = env.settings.budget, .width = env.settings.margin, .gates = gates};
  if (const auto limit = std::ranges::find(limits, main, &Limit::metric); limit != limits.end()) {
    rule.limit = limit->bound;
  }
  const Series series{main, TRY(take_samples(rule, [&] { return meter.sample(main); }))};
  meter.record_latency();
  if (meter.is_instrumented()) {
    trial.result.kernel_time = estimate_of(series.samples);
    trial.warn("its runtime has console tracing, so it has a kernel time but no latency");
  }
  if (trial.spec.trace != TraceLevel::off) {
    TRY(meter.record_kernels());
  }
  if (trial.spec.trace == TraceLevel::full) {
    TRY(meter.record_full_trace());
  }
  trial.tool_output.clear(); // of a failed profile, which is not what the case may yet fail of
  Result<> all_checked;
  for (const Limit& limit : limits) {
    if (const auto checked = check_limit(env, trial, meter, limit, gates, series)) {
      trial.result.limits.push_back(*checked);
    } else {
      all_checked = Failed(checked.error());
    }
  }
  TRY(check_interrupt());
  // A limit that is exceeded is a finding, even if another could not be measured.
  trial.stage = Stage::limit;
  TRY(fail_if_exceeded(trial.result.limits));
  return all_checked;
}

} // namespace paceline
