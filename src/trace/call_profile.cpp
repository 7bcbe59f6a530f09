#include "trace/call_profile.hpp"

#include "trace/call_split.hpp"
#include "trace/kernel_table.hpp"

#include <map>
#include <numeric>

namespace paceline {
namespace {

// Does not interpolate, since that would mix in part of a larger, possibly disturbed value.
Duration quantile_of(std::size_t count, double fraction, const auto& time_of) {
  std::vector<Duration> times(count);
  for (std::size_t i = 0; i < count; ++i) {
    times[i] = time_of(i);
  }
  const auto rank = times.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(count - 1));
  std::ranges::nth_element(times, rank);
  return *rank;
}

using Dispatches = std::vector<const Dispatch*>;

// Groups one kernel's dispatches by timed call. If calls are not marked, the dispatches are divided evenly.
std::vector<Dispatches> by_call(Dispatches all, const CapturedCalls& calls) {
  std::ranges::stable_sort(all, {}, &Dispatch::start);
  const std::size_t count = calls.warmup + calls.timed.size();
  std::vector<Dispatches> lists(calls.timed.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::size_t call = calls.are_marked ? all[i]->iteration : i * count / all.size();
    if (call >= calls.warmup && call < count) {
      lists[call - calls.warmup].push_back(all[i]);
    }
  }
  return lists;
}

Duration undisturbed_time(const std::vector<Dispatches>& calls, double fraction, Duration Dispatch::* part) {
  const std::size_t places = calls.front().size();
  if (std::ranges::any_of(calls, [&](const Dispatches& call) { return call.size() != places; })) {
    return quantile_of(calls.size(), fraction, [&](std::size_t call) {
      Duration sum{};
      std::ranges::for_each(calls[call], [&](const Dispatch* dispatch) { accumulate(sum, dispatch->*part); });
      return sum;
    });
  }
  Duration sum{};
  for (std::size_t place = 0; place < places; ++place) {
    accumulate(
      sum, quantile_of(calls.size(), fraction, [&](std::size_t call) { return calls[call][place]->*part; }));
  }
  return sum;
}

std::vector<KernelTime> undisturbed_kernels(const Capture& capture, const CapturedCalls& calls) {
  std::vector<Dispatches> by_kernel(capture.kernels.size());
  for (const Dispatch& dispatch : capture.dispatches) {
    by_kernel[dispatch.kernel].push_back(&dispatch);
  }
  const auto batch = static_cast<std::int64_t>(calls.batch_size);
  std::vector<KernelTime> kernels;
  for (std::size_t i = 0; i < by_kernel.size(); ++i) {
    const std::vector<Dispatches> lists = by_call(std::move(by_kernel[i]), calls);
    double count = 0;
    std::ranges::for_each(lists, [&](const Dispatches& call) { count += static_cast<double>(call.size()); });
    if (count > 0) {
      const double in_one_call = count / static_cast<double>(lists.size() * calls.batch_size);
      kernels.push_back({capture.kernels[i].name,
                         capture.kernels[i].counted ? std::optional(in_one_call) : std::nullopt,
                         undisturbed_time(lists, calls.quantile, &Dispatch::span) / batch,
                         undisturbed_time(lists, calls.quantile, &Dispatch::busy) / batch});
    }
  }
  std::ranges::stable_sort(kernels, std::greater(), &KernelTime::time);
  return kernels;
}

// The split of each timed call, including Overhead::other. If calls are not marked, each gets the mean.
std::vector<CallSplit> timed_splits(const Capture& capture, const CapturedCalls& calls) {
  std::vector<CallSplit> splits;
  if (calls.are_marked) {
    splits = split_calls(capture);
    splits.erase(splits.begin(), splits.begin() + static_cast<std::ptrdiff_t>(calls.warmup));
  } else {
    const KernelTable table = kernel_table(capture);
    const auto count = static_cast<std::int64_t>(calls.warmup + calls.timed.size());
    CallSplit mean{table.in_kernels / count};
    for (const Overhead what : k_overheads) {
      mean.overhead[what] = what != Overhead::other ? table.overhead[what] / count : 0ns;
    }
    splits.assign(calls.timed.size(), mean);
  }
  splits.resize(calls.timed.size());
  for (std::size_t i = 0; i < splits.size(); ++i) {
    splits[i].overhead = with_the_rest(splits[i], calls.timed[i]);
  }
  return splits;
}

// The interquartile mean. Process times are often bimodal, and a median would jump between the modes.
Duration middle_of(std::vector<double> times_ns) {
  std::ranges::sort(times_ns);
  const std::size_t dropped = (times_ns.size() + 1) / 4;
  const auto middle = std::span(times_ns).subspan(dropped, times_ns.size() - (2 * dropped));
  return from_ns(std::reduce(middle.begin(), middle.end()) / static_cast<double>(middle.size()));
}

} // namespace

CallProfile undisturbed_call(const Capture& capture, const CapturedCalls& calls) {
  CallProfile profile{undisturbed_kernels(capture, calls)};
  if (!capture.has_clock()) {
    return profile;
  }
  const std::vector<CallSplit> splits = timed_splits(capture, calls);
  const auto undisturbed = [&](const auto& part_of) {
    return quantile_of(splits.size(), calls.quantile,
                       [&](std::size_t call) { return part_of(splits[call]); }) /
           static_cast<std::int64_t>(calls.batch_size);
  };
  for (const Overhead what : k_overheads) {
    profile.overhead[what] = undisturbed([&](const CallSplit& split) { return split.overhead[what]; });
  }
  Duration in_a_row{};
  std::ranges::for_each(profile.kernels,
                        [&](const KernelTime& kernel) { accumulate(in_a_row, kernel.time); });
  const Duration overlapping = undisturbed([](const CallSplit& split) { return split.in_kernels; });
  profile.call = std::min(in_a_row, overlapping) + profile.overhead.total();
  return profile;
}

CallProfile typical_profile(std::span<const CallProfile> profiles) {
  struct Samples {
    std::optional<double> calls;
    std::vector<double> times;
    std::vector<double> busy;
  };
  std::map<std::string, Samples> by_name;
  std::vector<double> in_kernels;
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    for (const KernelTime& kernel : profiles[i].kernels) {
      const std::vector<double> zeros(profiles.size());
      Samples& samples = by_name.try_emplace(kernel.name, Samples{kernel.calls, zeros, zeros}).first->second;
      samples.times[i] += to_ns(kernel.time);
      samples.busy[i] += to_ns(kernel.busy);
    }
    if (const auto& call = profiles[i].call) {
      in_kernels.push_back(to_ns(*call - profiles[i].overhead.total()));
    }
  }
  CallProfile middle;
  for (const auto& [name, samples] : by_name) {
    middle.kernels.push_back({name, samples.calls, middle_of(samples.times), middle_of(samples.busy)});
  }
  std::ranges::stable_sort(middle.kernels, std::greater(), &KernelTime::time);
  for (const Overhead what : k_overheads) {
    std::vector<double> times(profiles.size());
    std::ranges::transform(profiles, times.begin(),
                           [&](const CallProfile& one) { return to_ns(one.overhead[what]); });
    middle.overhead[what] = middle_of(times);
  }
  if (!in_kernels.empty()) {
    middle.call = middle_of(in_kernels) + middle.overhead.total();
  }
  return middle;
}

CallProfile mean_call(const KernelTable& table, double calls) {
  const auto in_one_call = [&](Duration total) { return from_ns(to_ns(total) / calls); };
  CallProfile profile;
  for (const KernelRow& row : table.rows) {
    profile.kernels.push_back(
      {row.name, row.count ? std::optional(static_cast<double>(*row.count) / calls) : std::nullopt,
       in_one_call(row.total), in_one_call(row.busy)});
  }
  if (table.in_iterations) {
    profile.call = in_one_call(*table.in_iterations);
  }
  for (const Overhead what : k_overheads) {
    profile.overhead[what] = in_one_call(table.overhead[what]);
  }
  return profile;
}

} // namespace paceline
