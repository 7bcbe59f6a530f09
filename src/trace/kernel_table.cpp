#include "trace/kernel_table.hpp"

#include "trace/call_split.hpp"

namespace paceline {

std::optional<Spread> spread_of(std::vector<Duration> durations) {
  if (durations.empty()) {
    return std::nullopt;
  }
  const auto at_percent = [&](std::ptrdiff_t percent) {
    return durations.begin() + ((((percent * std::ssize(durations)) + 99) / 100) - 1);
  };
  std::ranges::nth_element(durations, at_percent(50));
  const Duration median = *at_percent(50);
  std::nth_element(at_percent(50), at_percent(95), durations.end());
  return Spread{median, *at_percent(95)};
}

Duration KernelTable::kernel_time() const {
  Duration sum{};
  for (const KernelRow& row : rows) {
    accumulate(sum, row.total);
  }
  return sum;
}

std::optional<Duration> KernelTable::outside_kernels() const {
  return in_iterations ? std::optional(std::max(*in_iterations - in_kernels, 0ns)) : std::nullopt;
}

KernelTable kernel_table(const Capture& capture, const IterationFilter& keep) {
  const auto is_kept = [&](const Dispatch& dispatch) {
    return !keep || (dispatch.iteration != k_no_iteration && keep(dispatch.iteration));
  };
  std::vector<KernelRow> rows(capture.kernels.size());
  std::vector<std::vector<Duration>> spans(rows.size());
  for (const Dispatch& dispatch : capture.dispatches) {
    if (is_kept(dispatch)) {
      accumulate(rows[dispatch.kernel].total, dispatch.span);
      accumulate(rows[dispatch.kernel].busy, dispatch.busy);
      spans[dispatch.kernel].push_back(dispatch.span);
    }
  }

  KernelTable table;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!spans[i].empty()) {
      KernelRow& row = table.rows.emplace_back(std::move(rows[i]));
      row.name = capture.kernels[i].name;
      if (capture.kernels[i].counted) {
        row.count = spans[i].size();
        row.spread = spread_of(std::move(spans[i]));
      }
    }
  }
  std::ranges::stable_sort(table.rows, std::greater(), &KernelRow::total);

  const std::vector<CallSplit> splits = split_calls(capture);
  CallSplit whole{.in_kernels = keep ? 0ns : splits.back().in_kernels};
  Duration in_iterations{};
  for (std::uint32_t i = 0; i < capture.iterations.size(); ++i) {
    if (!keep || keep(i)) {
      ++table.iterations;
      accumulate(in_iterations, capture.iterations[i].span);
      accumulate(whole.in_kernels, splits[i].in_kernels);
      for (const Overhead what : k_overheads) {
        accumulate(whole.overhead[what], splits[i].overhead[what]);
      }
    }
  }
  table.in_kernels = capture.has_clock() ? whole.in_kernels : table.kernel_time();
  if (capture.has_clock() && table.iterations > 0) {
    table.in_iterations = in_iterations;
    table.overhead = with_the_rest(whole, in_iterations);
  }
  return table;
}

IterationFilter skipping_first(std::uint32_t count) {
  return count == 0 ? IterationFilter() : [count](std::uint32_t iteration) { return iteration >= count; };
}

} // namespace paceline
