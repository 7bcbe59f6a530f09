#include "report/parts/floors.hpp"

#include "report/parts/kernel_labels.hpp"

namespace paceline {
namespace {

constexpr std::size_t k_floors_shown = 5;
constexpr double k_giga = 1e9;

// Without a floor, all of its time may be above it.
Duration above_floor(const KernelTime& kernel) {
  return std::max(kernel.time - kernel.floor.value_or(0ns), 0ns);
}

std::vector<KernelTime> by_time_above_floor(std::vector<KernelTime> kernels) {
  std::ranges::stable_sort(kernels, std::greater(), above_floor);
  return kernels;
}

// In billions a second.
std::optional<double> rate_of(const std::optional<std::uint64_t>& amount, Duration time) {
  return amount && time > 0ns ? std::optional(static_cast<double>(*amount) / to_ns(time)) : std::nullopt;
}

std::string format_figure(double figure) {
  return figure < 99.5 ? fmt::format("{:.2g}", figure) : fmt::format("{:.0f}", figure);
}

Span time_cell(Duration time) {
  return {format_duration(time), Tone::plain, to_ns(time)};
}

Table kernels_table(std::span<const KernelTime> kernels, const CaseResult& result) {
  using enum Align;
  Table table{{{"above floor", right},
               {"time", right},
               {"floor", right},
               {"GFLOP/s", right},
               {"GB/s", right},
               {"calls", right},
               {"FLOPs", right, true},
               {"bytes", right, true},
               {"kernel", below},
               {"layers", below}}};
  // A column of which nothing is known is left out.
  const Span unknown{has_work(result) ? "unknown" : "", Tone::muted};
  const Span no_floor = result.peaks ? unknown : Span();
  // The times of a partial profile are too low, and would give rates that are too high.
  const bool is_partial = result.profile && result.profile->status == ProfileStatus::partial;
  const auto figure = [&](const std::optional<double>& value) {
    return value && !is_partial ? Span{format_figure(*value), Tone::plain, value} : unknown;
  };
  const KernelLabels labels(result);
  for (const KernelTime& kernel : kernels) {
    const std::optional<double> flops = kernel.flops;
    table.rows.push_back(
      {kernel.floor ? time_cell(above_floor(kernel)) : no_floor,
       time_cell(kernel.time),
       kernel.floor ? time_cell(*kernel.floor) : no_floor,
       figure(rate_of(kernel.flops, kernel.time)),
       figure(rate_of(kernel.bytes, kernel.time)),
       {kernel.calls ? fmt::format("{:.6g}", *kernel.calls) : "", Tone::plain, kernel.calls},
       flops ? Span{format_count(*flops), Tone::plain, flops} : unknown,
       kernel.bytes ? Span{format_size(*kernel.bytes), Tone::plain, kernel.bytes} : unknown,
       labels(kernel.name),
       {describe_layers(kernel.layers)}});
  }
  return table;
}

std::string describe_gain(const KernelTime& worst, const CaseResult& result) {
  const double whole = to_ns(std::max(profiled_time(result), 1ns));
  const Duration outside = result.profile.value_or(Profile()).outside_kernels.value_or(0ns);
  if (outside > above_floor(worst)) {
    return fmt::format(" has the most to gain outside the kernels, where a call spends {:.0f}% of its time.",
                       100 * to_ns(outside) / whole);
  }
  const std::string place =
    worst.layers.empty() ? KernelLabels(result)(worst.name).text : worst.layers.front();
  const double share = 100 * to_ns(above_floor(worst)) / whole;
  if (!worst.floor) {
    return fmt::format(
      " may have the most to gain in {}, which takes {:.0f}% of a call and whose floor is unknown.", place,
      share);
  }
  return fmt::format(" has the most to gain in {}: at its floor, a call would take {:.0f}% less time.",
                     worst.calls > 1 && !worst.layers.empty() ? "the kernel of " + place : place, share);
}

std::string describe_peaks(const Peaks& peaks) {
  std::string text =
    fmt::format("The device reached {} GFLOP/s", format_figure(peaks.flops_per_second / k_giga));
  if (!peaks.bandwidths.empty()) {
    const auto [least, most] = std::ranges::minmax(peaks.bandwidths, {}, &Bandwidth::bytes_per_second);
    text += fmt::format(", and from {} to {} GB/s", format_figure(least.bytes_per_second / k_giga),
                        format_figure(most.bytes_per_second / k_giga));
  }
  return text + ".";
}

Roofline roofline_of(const CaseResult& result, const Peaks& peaks) {
  const auto is_drawable = [](double figure) { return figure > 1e-9 && figure < 1e12; };
  Roofline plot{.peak_gflops = peaks.flops_per_second / k_giga};
  for (const auto& [working_set, speed] : peaks.bandwidths) {
    if (is_drawable(speed / k_giga)) {
      plot.slopes.push_back(
        {fmt::format("{} GB/s for {}", format_figure(speed / k_giga), format_size(working_set)),
         speed / k_giga});
    }
  }
  const double whole = to_ns(std::max(profiled_time(result), 1ns));
  for (const KernelTime& kernel : result.kernels) {
    const double gflops = rate_of(kernel.flops, kernel.time).value_or(0);
    const double gigabytes = rate_of(kernel.bytes, kernel.time).value_or(0);
    if (is_drawable(plot.peak_gflops) && is_drawable(gflops) && is_drawable(gigabytes)) {
      plot.points.push_back({gflops / gigabytes, gflops, to_ns(kernel.time) / whole,
                             fmt::format("{}\n{}\n{} at {} GFLOP/s", describe_layers(kernel.layers),
                                         kernel.name, format_duration(kernel.time), format_figure(gflops))});
    }
  }
  return plot;
}

} // namespace

Duration profiled_time(const CaseResult& result) {
  Duration whole = result.profile.value_or(Profile()).outside_kernels.value_or(0ns);
  for (const KernelTime& kernel : result.kernels) {
    accumulate(whole, kernel.time);
  }
  return whole;
}

bool has_work(const CaseResult& result) {
  return std::ranges::any_of(result.kernels,
                             [](const KernelTime& kernel) { return kernel.bytes || !kernel.layers.empty(); });
}

void add_floors(Document& document, const CaseResult& result, const std::string& title) {
  const std::vector<KernelTime> kernels = by_time_above_floor(result.kernels);
  const auto shown = std::span(kernels).first(std::min(kernels.size(), k_floors_shown));
  append(document, {Heading{title + (result.peaks ? ": kernels against the device's limits"
                                                  : ": the work of the slowest kernels")},
                    kernels_table(shown, result)});
  if (shown.size() < kernels.size()) {
    document.emplace_back(
      line_of(fmt::format("report.html lists {}.", count_of(kernels.size() - shown.size(), "more kernel")),
              Tone::muted));
  }
  if (result.peaks) {
    append(document, {line_of(describe_peaks(*result.peaks)), roofline_of(result, *result.peaks)});
  }
}

std::optional<Finding> where_to_gain(const CaseResult& result) {
  if (!result.peaks || !has_work(result)) {
    return std::nullopt;
  }
  return Finding{
    Line{{{result.id, Tone::strong}, {describe_gain(by_time_above_floor(result.kernels).front(), result)}}}};
}

Listing all_kernels(const CaseResult& result) {
  const std::vector<KernelTime> kernels = by_time_above_floor(result.kernels);
  Table table = kernels_table(kernels, result);
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    table.rows[i][table.columns.size() - 2] = {kernels[i].name};
    table.rows[i].back().text = join(kernels[i].layers, ", ");
  }
  return {fmt::format("All kernels ({})", kernels.size()), std::move(table)};
}

std::string describe_layers(const Strings& layers) {
  constexpr std::size_t k_line_width = 60;
  std::string text;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (i > 0 && display_width(text + layers[i]) > k_line_width) {
      return fmt::format("{} and {} more", text, layers.size() - i);
    }
    text += (i > 0 ? ", " : "") + layers[i];
  }
  return text;
}

} // namespace paceline
