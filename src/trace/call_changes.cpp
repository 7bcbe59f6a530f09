#include "trace/call_changes.hpp"

#include "stats/betting.hpp"
#include "stats/shift.hpp"

#include <cmath>
#include <map>

namespace paceline {
namespace {

// A large change has small side effects, as when a copy evicts the weights of every kernel from the caches.
// They are real, but not what went wrong.
constexpr double k_least_share_of_largest = 0.125;
constexpr double k_least_spread = 0.01;

using Times = std::vector<double>; // one for each profile

class KernelTimes {
public:
  explicit KernelTimes(std::span<const CallProfile> profiles) : m_count(profiles.size()) {
    for (std::size_t i = 0; i < m_count; ++i) {
      for (const KernelTime& kernel : profiles[i].kernels) {
        m_by_name.try_emplace(kernel.name, m_count).first->second[i] += to_ns(kernel.time);
      }
    }
  }

  Times sum_of(const Strings& names) const {
    Times sums(m_count);
    for (const std::string& name : names) {
      std::ranges::transform(sums, m_by_name.at(name), sums.begin(), std::plus());
    }
    return sums;
  }

private:
  std::size_t m_count;
  std::map<std::string, Times> m_by_name;
};

// If one side cannot tell copies from fills, the other's are not told apart either.
bool lumps_transfers(const CallProfile& base, const CallProfile& head) {
  return base.overhead[Overhead::copy_or_fill] + head.overhead[Overhead::copy_or_fill] > 0ns;
}

Duration time_in(const CallProfile& profile, Overhead what, bool is_lumped) {
  using enum Overhead;
  if (is_lumped && what == copy_or_fill) {
    return profile.overhead[copy] + profile.overhead[fill] + profile.overhead[copy_or_fill];
  }
  return is_lumped && (what == copy || what == fill) ? 0ns : profile.overhead[what];
}

class Judge {
public:
  Judge(std::size_t pairs, std::size_t changes, double threshold, Duration call)
    : m_usual_reach(reach_for(k_alpha, pairs)),
      m_certain_reach(reach_for(k_alpha * share_of_look(pairs) / static_cast<double>(changes), pairs)),
      m_threshold(std::log1p(threshold)),
      m_offset_ns(std::max(to_ns(call) / 1000, 100.0)) {}

  // Noise grows with the time, so it is judged as a ratio.
  void judge(TimeChange& change, const Times& base, const Times& head) const {
    Times shifts(base.size());
    std::ranges::transform(base, head, shifts.begin(), [&](double before, double after) {
      return std::log((after + m_offset_ns) / (before + m_offset_ns));
    });
    const Shift shift = shift_of(std::move(shifts), k_least_spread);
    const Interval usual = shift.within(m_usual_reach);
    const double base_ns = to_ns(change.base_time) + m_offset_ns;
    change.low = std::min(from_ns(base_ns * std::expm1(usual.low)), change.delta);
    change.high = std::max(from_ns(base_ns * std::expm1(usual.high)), change.delta);
    const Interval certain = shift.within(m_certain_reach);
    change.certain = change.delta > 0ns ? certain.low > m_threshold
                                        : change.delta < 0ns && certain.high < -m_threshold;
  }

private:
  double m_usual_reach;
  double m_certain_reach;
  double m_threshold;
  double m_offset_ns; // gives a ratio to a kernel that is new, and keeps a clock's tick from being one
};

void for_each_change(auto& changes, const auto& visit) {
  std::ranges::for_each(changes.kernels, visit);
  std::ranges::for_each(changes.overhead, visit);
}

// The largest change counts even while it is not certain, so that its side effects never stand in for it.
void pass_over_side_effects(CallChanges& changes) {
  Duration largest{};
  for_each_change(changes, [&](const TimeChange& change) {
    if (change.low > 0ns || change.high < 0ns) {
      largest = std::max(largest, std::chrono::abs(change.delta));
    }
  });
  for_each_change(changes, [&](TimeChange& change) {
    change.certain &= std::abs(to_ns(change.delta)) >= k_least_share_of_largest * to_ns(largest);
  });
}

} // namespace

bool CallChanges::is_explained() const {
  constexpr double k_nearly_all = 0.9;
  double all = 0;
  double certain = 0;
  double largest = 0;
  double largest_open = 0;
  for_each_change(*this, [&](const TimeChange& change) {
    const double size = std::abs(to_ns(change.delta));
    all += size;
    certain += change.certain ? size : 0;
    largest = std::max(largest, size);
    largest_open = std::max(largest_open, change.certain ? 0 : size);
  });
  return certain > k_nearly_all * all || largest_open < k_least_share_of_largest * largest;
}

CallChanges changes_between(const CallProfile& base, const CallProfile& head) {
  CallChanges changes{match_kernels(base.kernels, head.kernels)};
  // A record of 0.1.0 knows the call, but not the parts of its overhead.
  if (base.overhead.total() == 0ns || head.overhead.total() == 0ns) {
    return changes;
  }
  const bool is_lumped = lumps_transfers(base, head);
  for (const Overhead what : k_overheads) {
    const Duration before = time_in(base, what, is_lumped);
    const Duration after = time_in(head, what, is_lumped);
    if (what != Overhead::copy_or_fill || is_lumped) {
      changes.overhead.push_back({{before, after, after - before}, what});
    }
  }
  std::ranges::stable_sort(changes.overhead, std::greater(), &OverheadChange::delta);
  return changes;
}

CallChanges changes_between(std::span<const CallProfile> base, std::span<const CallProfile> head,
                            double threshold) {
  const CallProfile before = median_profile(base);
  const CallProfile after = median_profile(head);
  CallChanges changes = changes_between(before, after);
  changes.pairs = base.size();
  const std::size_t count = changes.kernels.size() + changes.overhead.size();
  if (changes.pairs < k_fewest_for_shift || count == 0) {
    return changes;
  }
  const Judge judge(changes.pairs, count, threshold,
                    std::min(before.call.value_or(0ns), after.call.value_or(0ns)));
  const KernelTimes of_base(base);
  const KernelTimes of_head(head);
  for (KernelChange& change : changes.kernels) {
    judge.judge(change, of_base.sum_of(change.base), of_head.sum_of(change.head));
  }
  for (OverheadChange& change : changes.overhead) {
    const auto times_of = [&](std::span<const CallProfile> profiles) {
      Times times(profiles.size());
      std::ranges::transform(profiles, times.begin(), [&](const CallProfile& profile) {
        return to_ns(time_in(profile, change.what, lumps_transfers(before, after)));
      });
      return times;
    };
    judge.judge(change, times_of(base), times_of(head));
  }
  pass_over_side_effects(changes);
  return changes;
}

} // namespace paceline
