#include "report/parts/kernels.hpp"

#include "report/parts/case_parts.hpp"
#include "report/parts/floors.hpp"
#include "report/parts/kernel_labels.hpp"

namespace paceline {
namespace {

constexpr std::size_t k_kernels_shown = 8;

// A part that is next to nothing goes with the rest. So does all of it in a record that does not know the
// parts.
std::vector<KernelTime> overhead_rows(const Profile& profile, Duration whole) {
  std::vector<KernelTime> rows;
  Duration rest = profile.outside_kernels.value_or(0ns);
  for (const Overhead what : k_overheads) {
    if (what != Overhead::other && profile.overhead[what] > whole / 1000) {
      rows.push_back({.name = title_of(what), .time = profile.overhead[what]});
      rest -= profile.overhead[what];
    }
  }
  if (profile.outside_kernels) {
    rows.push_back({.name = rows.empty() ? "(outside kernels)" : title_of(Overhead::other), .time = rest});
  }
  return rows;
}

Table slowest_kernels(const CaseResult& result) {
  const Duration whole = profiled_time(result);
  Table table{{{"time", Align::right},
               {"share", Align::right},
               {"", Align::left, true},
               {"calls", Align::right},
               {"kernel"}}};
  const auto add_row = [&](Duration time, std::optional<double> calls, Span name) {
    const double share = to_ns(time) / to_ns(std::max(whole, 1ns));
    table.rows.push_back({{format_duration(time)},
                          {format_percent(share)},
                          {share_bar(share), Tone::muted},
                          {calls ? fmt::format("{:.6g}", *calls) : ""},
                          std::move(name)});
  };
  // A row that says "1 more" would hide no more than it takes.
  const std::size_t shown =
    result.kernels.size() <= k_kernels_shown + 1 ? result.kernels.size() : k_kernels_shown;
  std::vector<KernelTime> rows = overhead_rows(result.profile.value_or(Profile()), whole);
  KernelTime rest;
  for (std::size_t i = 0; i < result.kernels.size(); ++i) {
    const KernelTime& kernel = result.kernels[i];
    if (i < shown) {
      rows.push_back(kernel);
    } else {
      rest.time += kernel.time;
      rest.calls = kernel.calls ? std::optional(rest.calls.value_or(0) + *kernel.calls) : std::nullopt;
    }
  }
  std::ranges::stable_sort(rows, std::greater(), &KernelTime::time);
  const KernelLabels labels(result);
  for (const KernelTime& row : rows) {
    add_row(row.time, row.calls, labels(row.name));
  }
  if (shown < result.kernels.size()) {
    add_row(rest.time, rest.calls,
            {fmt::format("({} more kernels)", result.kernels.size() - shown), Tone::muted});
  }
  return table;
}

void add_profile(Document& document, const CaseResult& result, const std::string& title) {
  const std::optional<Duration> call = result.profile.value_or(Profile()).call;
  if (result.kernels.empty() && !call) {
    return;
  }
  if (has_work(result)) {
    add_floors(document, result, title);
  } else {
    append(document, {Heading{title + ": kernels in one profiled call"}, slowest_kernels(result)});
  }
  document.emplace_back(all_kernels(result));
  const Nanoseconds latency = result.latency ? result.latency->median : Nanoseconds();
  if (call && latency > 0ns && *call > 2 * latency) {
    document.emplace_back(
      line_of(fmt::format("Profiling made this call {}, so trust only the order of the kernels.",
                          format_change(to_ns(*call) / to_ns(latency))),
              Tone::muted));
  }
}

} // namespace

void add_kernels(Document& document, const CaseResult& result) {
  if (!result.tuning || !result.tuning->tuned || result.tuning->tuned->kernels.empty()) {
    add_profile(document, result, result.id);
    return;
  }
  add_profile(document, result, result.id + " as given");
  add_profile(document, *result.tuning->tuned, result.id + " once tuned");
}

} // namespace paceline
