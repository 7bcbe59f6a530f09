#include "stats/steps.hpp"

#include "stats/order.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <queue>

namespace paceline {
namespace {

using Values = std::span<const double>;
using Cuts = std::vector<std::size_t>; // the starts of the segments, and last the end of the series

constexpr std::size_t k_shortest_segment = 3;
constexpr double k_smallest_step = 0.02;
constexpr double k_least_noise = 1e-4;

std::vector<double> logarithms(Values values) {
  std::vector<double> logs(values.size());
  std::ranges::transform(values, logs.begin(), [](double value) { return std::log(value); });
  return logs;
}

// The running sum of absolute deviations from the median, kept with two heaps.
class RunningDeviation {
public:
  double add(double value) {
    push(value, m_low.empty() || value <= m_low.top());
    if (m_low.size() > m_high.size() + 1) {
      m_balance += m_low.top();
      push(m_low.top(), false);
      m_low.pop();
    } else if (m_high.size() > m_low.size()) {
      m_balance -= m_high.top();
      push(m_high.top(), true);
      m_high.pop();
    }
    return m_balance + (m_low.size() > m_high.size() ? m_low.top() : 0);
  }

private:
  void push(double value, bool is_low) {
    if (is_low) {
      m_low.push(value);
    } else {
      m_high.push(value);
    }
    m_balance += is_low ? -value : value;
  }

  std::priority_queue<double> m_low;
  std::priority_queue<double, std::vector<double>, std::greater<>> m_high;
  double m_balance = 0; // the sum of the upper half less that of the lower
};

// Optimal partitioning: a piecewise-constant fit that minimizes the L1 error plus a penalty for each segment.
class Segmenter {
public:
  explicit Segmenter(Values y) : m_costs(y.size() + 1) {
    for (std::size_t end = 1; end <= y.size(); ++end) {
      RunningDeviation deviation;
      m_costs[end].resize(end);
      for (std::size_t start = end; start-- > 0;) {
        m_costs[end][start] = deviation.add(y[start]);
      }
    }
  }

  Cuts fit(double penalty) const {
    std::vector<double> best(m_costs.size(), std::numeric_limits<double>::infinity());
    std::vector<std::size_t> last_start(m_costs.size());
    best[0] = 0;
    for (std::size_t end = k_shortest_segment; end < m_costs.size(); ++end) {
      for (std::size_t start = 0; start + k_shortest_segment <= end; ++start) {
        if (const double cost = best[start] + m_costs[end][start] + penalty; cost < best[end]) {
          best[end] = cost;
          last_start[end] = start;
        }
      }
    }
    Cuts cuts{m_costs.size() - 1};
    while (cuts.front() != 0) {
      cuts.insert(cuts.begin(), last_start[cuts.front()]);
    }
    return cuts;
  }

private:
  std::vector<std::vector<double>> m_costs; // by a segment's end, and then its start
};

Values segment(Values y, const Cuts& cuts, std::size_t index) {
  return y.subspan(cuts[index], cuts[index + 1] - cuts[index]);
}

struct Noise {
  double scale = k_least_noise;
  double correlation = 0;       // the lag-1 autocorrelation of the residuals
  double usual = k_least_noise; // like `scale`, but with the residuals clipped at 3 * scale

  // The factor by which autocorrelation inflates the standard error of a level.
  double inflation() const { return std::sqrt((1 + correlation) / (1 - correlation)); }
};

Noise noise_around(Values y, const Cuts& cuts) {
  std::vector<double> residuals;
  double total = 0;
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const double level = median(segment(y, cuts, i));
    for (const double value : segment(y, cuts, i)) {
      total += std::abs(residuals.emplace_back(value - level));
    }
  }
  const double scale = std::max(total / static_cast<double>(y.size()), k_least_noise);
  std::ranges::transform(residuals, residuals.begin(),
                         [&](double residual) { return std::clamp(residual, -3 * scale, 3 * scale); });
  const double power = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
  const double lagged = std::inner_product(residuals.begin() + 1, residuals.end(), residuals.begin(), 0.0);
  const double usual = std::transform_reduce(residuals.begin(), residuals.end(), 0.0, std::plus(),
                                             [](double residual) { return std::abs(residual); }) /
                       static_cast<double>(y.size());
  return {scale, power > 0 ? std::clamp(lagged / power, 0.0, 0.8) : 0, std::max(usual, k_least_noise)};
}

// The absolute z-score of the Mann-Whitney U test.
double rank_z(Values before, Values after) {
  double wins = 0;
  for (const double earlier : before) {
    for (const double later : after) {
      wins += later == earlier ? 0.5 : static_cast<double>(later > earlier);
    }
  }
  const auto pairs = static_cast<double>(before.size() * after.size());
  return std::abs(wins - (pairs / 2)) /
         std::sqrt(pairs * static_cast<double>(before.size() + after.size() + 1) / 12);
}

// A step is kept if it scores at least 1. For that it must be at least k_smallest_step, and either be
// significant by the rank test or be far larger than the noise.
double score_of(Values before, Values after, const Noise& noise, std::size_t length) {
  const double size = std::abs(median(after) - median(before));
  // A short series underestimates its noise and is tested again after every run, so it needs a larger step.
  const double doubt = 1 + (40 / static_cast<double>(length));
  return std::min(size / k_smallest_step,
                  std::max(rank_z(before, after) / 4.5, size / (6 * noise.usual * doubt)));
}

Cuts lasting_levels(Values y) {
  if (y.size() < 2 * k_shortest_segment || std::isinf(y.front()) ||
      std::ranges::max(y) - std::ranges::min(y) < k_smallest_step) {
    return {0, y.size()};
  }
  const auto count = static_cast<double>(y.size());
  // The first noise estimate comes from successive differences, capped so that real steps do not inflate it.
  std::vector<double> jumps(y.size() - 1);
  std::ranges::transform(y, y.subspan(1), jumps.begin(), [](double a, double b) { return std::abs(b - a); });
  const double typical_jump =
    std::min(std::reduce(jumps.begin(), jumps.end()) / (count - 1), 10 * median(jumps));
  Noise noise{std::max(typical_jump / std::numbers::sqrt2, k_least_noise)};
  const Segmenter segmenter(y);
  Cuts cuts;
  for (int round = 0; round < 5; ++round) {
    cuts = segmenter.fit(4 * noise.scale * std::log(count) * noise.inflation());
    noise = noise_around(y, cuts);
  }
  while (cuts.size() > 2) {
    std::vector<double> scores(cuts.size() - 2);
    for (std::size_t i = 0; i < scores.size(); ++i) {
      scores[i] = score_of(segment(y, cuts, i), segment(y, cuts, i + 1), noise, y.size());
    }
    const auto weakest = std::ranges::min_element(scores);
    if (*weakest >= 1) {
      break;
    }
    cuts.erase(cuts.begin() + (weakest - scores.begin()) + 1);
  }
  return cuts;
}

// Whether two intervals are too far apart for noise. Such a change counts as a step even if it does not last.
bool is_cliff(const std::optional<Interval>& before, const std::optional<Interval>& after) {
  constexpr double k_least_gap = 4;
  return before && after &&
         (after->low > k_least_gap * before->high || before->low > k_least_gap * after->high);
}

// A value of 0 has the logarithm -inf. is_cliff() splits the series around zeros, so such a segment holds
// nothing else.
double level_of(Values y) {
  return std::isinf(y.front()) ? y.front() : median(y);
}

} // namespace

std::vector<Step> find_steps(Values values, std::span<const std::optional<Interval>> intervals) {
  const std::vector<double> y = logarithms(values);
  Cuts cuts{0};
  for (std::size_t end = 1; end <= y.size(); ++end) {
    if (end == y.size() || (!intervals.empty() && is_cliff(intervals[end - 1], intervals[end]))) {
      const std::size_t start = cuts.back();
      cuts.pop_back();
      for (const std::size_t cut : lasting_levels(Values(y).subspan(start, end - start))) {
        cuts.push_back(start + cut);
      }
    }
  }
  std::vector<Step> steps;
  for (std::size_t i = 1; i + 1 < cuts.size(); ++i) {
    steps.push_back({cuts[i], std::exp(level_of(segment(y, cuts, i)) - level_of(segment(y, cuts, i - 1)))});
  }
  return steps;
}

std::optional<double> limit_from(Values earlier) {
  constexpr std::size_t k_most_runs = 100;
  if (earlier.size() < k_fewest_runs_for_limit) {
    return std::nullopt;
  }
  const std::vector<double> y = logarithms(earlier.last(std::min(earlier.size(), k_most_runs)));
  const double spread = robust_spread(y);
  const double least = std::log(1.01);
  // In a bimodal series the MAD may reflect only the commoner mode, so the 0.8 quantile covers the slower
  // one.
  return std::exp(
    std::max(median(y) + std::max(least, 4 * spread), quantile(y, 0.8) + std::max(least, 2 * spread)));
}

} // namespace paceline
