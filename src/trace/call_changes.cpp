#include "trace/call_changes.hpp"

#include "stats/betting.hpp"
#include "stats/shift.hpp"

#include <cmath>
#include <map>

namespace paceline {
namespace {

// A large change has small side effects, as when a copy evicts every kernel's weights from the caches.
// Changes below this share of the largest are not reported as causes, unless their sum is large.
constexpr double k_least_share_of_largest = 0.125;
// The cutoff for kernels is higher next to a change in copies, fills or allocation, because kernels take the
// page faults of new memory.
constexpr double k_least_share_of_memory = 1.0 / 3;
constexpr double k_most_share_of_small = 1.0 / 3;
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

// If one side cannot tell copies from fills, both sides report them together, unless the unclassified time is
// small.
bool lumps_transfers(const CallProfile& base, const CallProfile& head) {
  const auto of_both = [&](Overhead what) { return to_ns(base.overhead[what]) + to_ns(head.overhead[what]); };
  return of_both(Overhead::copy_or_fill) >
         k_least_share_of_largest * (of_both(Overhead::copy) + of_both(Overhead::fill));
}

Duration time_in(const CallProfile& profile, Overhead what, bool is_lumped) {
  using enum Overhead;
  if (is_lumped && what == copy_or_fill) {
    return profile.overhead[copy] + profile.overhead[fill] + profile.overhead[copy_or_fill];
  }
  return is_lumped && (what == copy || what == fill) ? 0ns : profile.overhead[what];
}

Times times_in(std::span<const CallProfile> profiles, Overhead what, bool is_lumped) {
  Times times(profiles.size());
  std::ranges::transform(profiles, times.begin(), [&](const CallProfile& profile) {
    return to_ns(time_in(profile, what, is_lumped));
  });
  return times;
}

// A change, with ln(head / base) for each pair. The test uses ratios because noise grows with the time.
struct Evidence {
  TimeChange* change = nullptr;
  Times shifts;
};

// Most noise between processes affects all kernels alike. This estimates it for each pair, as the median
// shift of the kernels. Empty if there are too few kernels.
Times common_shifts(std::span<const Evidence> kernels, double least_ns) {
  constexpr std::size_t k_fewest_kernels = 5;
  std::vector<Times> by_pair(kernels.empty() ? 0 : kernels.front().shifts.size());
  for (const auto& [change, shifts] : kernels) {
    for (std::size_t i = 0;
         i < shifts.size() && to_ns(std::min(change->base_time, change->head_time)) > least_ns; ++i) {
      by_pair[i].push_back(shifts[i]);
    }
  }
  Times common;
  for (const Times& shifts : by_pair) {
    if (shifts.size() >= k_fewest_kernels) {
      common.push_back(median(shifts));
    }
  }
  return common;
}

// Tests each change twice: as it is, and after subtracting the shift that all kernels share.
void judge(const std::vector<Evidence>& all, const Times& common, double threshold, double offset_ns) {
  const std::size_t pairs = all.front().shifts.size();
  const double usual_reach = reach_for(k_alpha, pairs);
  const auto claims = static_cast<double>(all.size() * (common.empty() ? 1 : 2));
  const double certain_reach = reach_for(k_alpha * share_of_look(pairs) / claims, pairs);
  for (auto [change, shifts] : all) {
    const auto passes = [&, delta = change->delta](const Interval& shift) {
      return delta > 0ns ? shift.low > std::log1p(threshold)
                         : delta < 0ns && shift.high < -std::log1p(threshold);
    };
    const Shift own = shift_of(shifts, k_least_spread);
    const Interval usual = own.within(usual_reach);
    // Converts a log ratio to a time, starting from the shorter side, which is less noisy and may be 0.
    const auto in_time = [&, &times = *change](double shift) {
      return times.delta >= 0ns ? from_ns((to_ns(times.base_time) + offset_ns) * std::expm1(shift))
                                : -from_ns((to_ns(times.head_time) + offset_ns) * std::expm1(-shift));
    };
    change->low = std::min(in_time(usual.low), change->delta);
    change->high = std::max(in_time(usual.high), change->delta);
    change->certain = passes(own.within(certain_reach));
    // Differing from the common shift is not enough, since it may be all the other kernels that changed.
    if (!change->certain && !common.empty() && passes(usual)) {
      std::ranges::transform(shifts, common, shifts.begin(), std::minus());
      change->certain = std::abs(own.centre) > std::abs(shift_of(common, 0).centre) &&
                        passes(shift_of(shifts, k_least_spread).within(certain_reach));
    }
  }
}

void for_each_change(auto& changes, const auto& visit) {
  std::ranges::for_each(changes.kernels, visit);
  std::ranges::for_each(changes.overhead, visit);
}

// A change that is not yet `certain` counts too, so that its side effects are not reported in its place.
double size_of(const TimeChange& change) {
  return change.low > 0ns || change.high < 0ns ? std::abs(to_ns(change.delta)) : 0;
}

void pass_over_side_effects(CallChanges& changes) {
  TimeChange largest;
  for_each_change(changes, [&](const TimeChange& change) {
    if (size_of(change) > size_of(largest)) {
      largest = change;
    }
  });
  const double least = k_least_share_of_largest * size_of(largest);
  std::vector<TimeChange*> small;
  double least_kernel = least;
  for (OverheadChange& change : changes.overhead) {
    if (size_of(change) < least) {
      small.push_back(&change);
    } else if (change.what != Overhead::other) {
      least_kernel = std::max(least_kernel, k_least_share_of_memory * size_of(change));
    }
  }
  for (KernelChange& change : changes.kernels) {
    if (size_of(change) < least_kernel) {
      small.push_back(&change);
    }
  }
  // Small changes stay causes only if they go the same way as the largest, and add up to much of the total.
  const auto part_of = [&](const TimeChange& change) {
    return (change.delta > 0ns) == (largest.delta > 0ns) ? size_of(change) : 0;
  };
  double all = 0;
  double of_small = 0;
  for_each_change(changes, [&](const TimeChange& change) { all += part_of(change); });
  std::ranges::for_each(small, [&](const TimeChange* change) { of_small += part_of(*change); });
  for (TimeChange* change : small) {
    change->certain &= of_small >= k_most_share_of_small * all && part_of(*change) > 0;
  }
}

} // namespace

bool CallChanges::is_led_by_kernel() const {
  const auto largest_of = [](const auto& changes) {
    Duration largest{};
    for (const TimeChange& change : changes) {
      largest = std::max(largest, change.certain ? std::chrono::abs(change.delta) : 0ns);
    }
    return largest;
  };
  return largest_of(kernels) > largest_of(overhead);
}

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
  return certain > k_nearly_all * all ||
         (largest_open < k_least_share_of_largest * largest && all - certain < k_most_share_of_small * all);
}

CallChanges changes_between(const CallProfile& base, const CallProfile& head) {
  CallChanges changes{.kernels = match_kernels(base.kernels, head.kernels), .pairs = 1};
  // Records written by 0.1.0 have the call's time but no overhead breakdown.
  if (base.overhead.total() == 0ns || head.overhead.total() == 0ns) {
    return changes;
  }
  const bool is_lumped = lumps_transfers(base, head);
  for (const Overhead what : k_overheads) {
    const Duration before = time_in(base, what, is_lumped);
    const Duration after = time_in(head, what, is_lumped);
    if (what != Overhead::copy_or_fill || before + after > 0ns) {
      changes.overhead.push_back({{before, after, after - before}, what});
    }
  }
  std::ranges::stable_sort(changes.overhead, std::greater(), &OverheadChange::delta);
  return changes;
}

CallChanges changes_between(std::span<const CallProfile> base, std::span<const CallProfile> head,
                            double threshold) {
  const CallProfile before = typical_profile(base);
  const CallProfile after = typical_profile(head);
  CallChanges changes = changes_between(before, after);
  changes.pairs = base.size();
  if (changes.pairs < k_fewest_for_shift || changes.kernels.size() + changes.overhead.size() == 0) {
    return changes;
  }
  // Added to every time, so that a new kernel has a finite ratio and one clock tick does not give a large
  // one.
  const double offset_ns = std::max(to_ns(std::min(before.call, after.call).value_or(0ns)) / 1000, 100.0);
  std::vector<Evidence> all;
  const auto add = [&](TimeChange& change, const Times& was, const Times& is) {
    Times& shifts = all.emplace_back(Evidence{&change, was}).shifts;
    std::ranges::transform(was, is, shifts.begin(), [&](double from, double to) {
      return std::log((to + offset_ns) / (from + offset_ns));
    });
  };
  const KernelTimes of_base(base);
  const KernelTimes of_head(head);
  for (KernelChange& change : changes.kernels) {
    add(change, of_base.sum_of(change.base), of_head.sum_of(change.head));
  }
  const Times common = common_shifts(all, 4 * offset_ns);
  const bool is_lumped = lumps_transfers(before, after);
  for (OverheadChange& change : changes.overhead) {
    add(change, times_in(base, change.what, is_lumped), times_in(head, change.what, is_lumped));
  }
  judge(all, common, threshold, offset_ns);
  pass_over_side_effects(changes);
  return changes;
}

} // namespace paceline
