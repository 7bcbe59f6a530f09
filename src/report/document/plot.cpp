#include "report/document/svg.hpp"

namespace paceline {
namespace {

using svg::label;
using svg::line;
using svg::LogAxis;

// In the picture's own units. The margins hold the labels.
constexpr double k_width = 520;
constexpr double k_height = 250;
constexpr double k_left = 70;
constexpr double k_right = k_width - 20;
constexpr double k_top = 12;
constexpr double k_bottom = k_height - 42;

// A sweep may start at 0, which a logarithm cannot place.
double x_of(const Plot::Point& point) {
  return std::max(static_cast<double>(point.x), 0.5);
}

std::string time_grid(const LogAxis& times) {
  constexpr int k_steps = 3;
  std::string svg;
  for (int step = 0; step <= k_steps; ++step) {
    const double time = times.least * std::pow(times.most / times.least, static_cast<double>(step) / k_steps);
    const double y = times.place(time);
    svg += line("grid", k_left - 8, y, k_right + 8, y);
    svg += label("end", k_left - 12, y + 4, format_duration(Nanoseconds(time)));
  }
  return svg;
}

} // namespace

std::string render_svg(const Plot& plot) {
  if (plot.points.empty()) {
    return {};
  }
  const Plot::Point& first = plot.points.front();
  const LogAxis sizes{x_of(first), x_of(plot.points.back()), k_left, k_right};
  const double ideal_end = to_ns(first.time) * std::pow(sizes.most / sizes.least, plot.ideal_slope);
  LogAxis times{ideal_end, ideal_end, k_bottom, k_top};
  for (const Plot::Point& point : plot.points) {
    times.least = std::min(times.least, to_ns(point.low > 0ns ? point.low : point.time));
    times.most = std::max({times.most, to_ns(point.high), to_ns(point.time)});
  }
  std::string svg = time_grid(times);
  svg += line("ideal", k_left, times.place(to_ns(first.time)), k_right, times.place(ideal_end));
  std::string path;
  double labelled = -k_width;
  for (const Plot::Point& point : plot.points) {
    const double x = sizes.place(x_of(point));
    const double y = times.place(to_ns(point.time));
    const std::string name = std::to_string(point.x);
    path += fmt::format("{:.1f},{:.1f} ", x, y);
    svg += line("spread", x, times.place(std::max(to_ns(point.low), times.least)), x,
                times.place(std::max(to_ns(point.high), times.least)));
    svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5"/>)", x, y);
    if (x - labelled > 8.0 * static_cast<double>(name.size() + 1)) { // or labels would overlap
      svg += label("middle", x, k_bottom + 18, name);
      labelled = x;
    }
  }
  const std::string caption = fmt::format("{} (both axes are logarithmic; dashed: {} proportion)",
                                          plot.x_title, plot.ideal_slope > 0 ? "in" : "in inverse");
  return fmt::format(
    R"(<svg class="plot" viewBox="0 0 {} {}" role="img" aria-label="Latency by {}">{}<polyline points="{}"/>{}</svg>)"
    "\n",
    k_width, k_height, escape_markup(plot.x_title), svg, path,
    label("middle", (k_left + k_right) / 2, k_height - 4, caption));
}

} // namespace paceline
