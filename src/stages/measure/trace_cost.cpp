#include "stages/measure/trace_cost.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "base/random.hpp"
#include "stages/measure/scheduling.hpp"

namespace paceline {
namespace {

// One way to run the case, and what it gave in each round.
struct Way {
  std::function<Result<CapturedRun>()> run;
  std::string source;
  std::vector<double> calls_ns;
  std::vector<double> seconds;
  std::vector<double> bytes;
};

// Moves `deadline` by the time that the run lost.
Result<> run_once(Way& way, Clock::time_point& deadline) {
  const auto started = Clock::now();
  const CapturedRun run = TRY(way.run());
  way.seconds.push_back(Seconds(Clock::now() - started - run.benchmark.lost).count());
  deadline += run.benchmark.lost;
  way.calls_ns.push_back(run.benchmark.median_ns());
  way.bytes.push_back(static_cast<double>(size_of(run.file)));
  way.source = name_of(run.capture.format);
  return {};
}

TraceCost cost_of(const Way& way, const Way& plain) {
  std::vector<double> ratios(way.calls_ns.size());
  std::ranges::transform(way.calls_ns, plain.calls_ns, ratios.begin(), std::divides());
  TraceCost cost{.source = way.source,
                 .ratio = median(ratios),
                 .rounds = ratios.size(),
                 .added = Seconds(median(way.seconds)),
                 .bytes = static_cast<std::uint64_t>(median(way.bytes))};
  if (const auto interval = median_interval(ratios)) {
    cost.low = interval->low;
    cost.high = interval->high;
  }
  return cost;
}

} // namespace

Result<std::vector<TraceCost>> measure_trace_cost(Meter& meter, const Settings& settings,
                                                  const ExclusiveLease& lease) {
  Profiler& profiler = meter.profiler();
  const Schedule schedule = profiler.schedule();
  std::vector<Way> ways;
  ways.push_back({[&]() -> Result<CapturedRun> {
    const Job job = steadied(benchmark_job(meter.runner(), schedule), meter.runner().device(), std::nullopt);
    return CapturedRun{TRY(run_benchmark(meter.runner(), job, schedule, lease))};
  }});
  if (profiler.has_native()) {
    ways.push_back({[&] { return profiler.run_native(lease); }});
  }
  if (profiler.has_traced()) {
    ways.push_back({[&] { return profiler.run_traced(lease); }});
  }

  Random random(settings.seed);
  auto deadline = Clock::now() + settings.budget;
  for (std::size_t round = 0; ways.size() > 1 && (round < k_fewest_samples || Clock::now() < deadline);
       ++round) {
    std::vector<Way*> waiting(ways.size());
    std::ranges::transform(ways, waiting.begin(), [](Way& way) { return &way; });
    for (; !waiting.empty(); waiting.pop_back()) {
      std::swap(waiting.back(), waiting[random.next() % waiting.size()]);
      if (const Result<> ran = run_once(*waiting.back(), deadline); !ran) {
        TRY(check_interrupt());
        meter.runner().log().warn("the cost of tracing is unknown: " + ran.error().message);
        return std::vector<TraceCost>();
      }
    }
  }
  std::vector<TraceCost> costs;
  for (const Way& way : std::span(ways).subspan(1)) {
    costs.push_back(cost_of(way, ways.front()));
  }
  return costs;
}

} // namespace paceline
