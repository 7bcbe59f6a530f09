#include "report/document/svg.hpp"

namespace paceline {
namespace {

// In the picture's own units. The margins hold the labels.
struct Frame {
  static constexpr double k_width = 640;
  static constexpr double k_height = 340;

  svg::LogAxis x{.from = 56, .to = k_width - 16};
  svg::LogAxis y{.from = k_height - 44, .to = 12};
};

double decade_below(double value) {
  return std::pow(10, std::floor(std::log10(value)));
}

// With room for every point, and for each slope to meet the peak.
Frame frame_for(const Roofline& plot) {
  const auto intensities = std::ranges::minmax(plot.points, {}, &Roofline::Point::flops_per_byte);
  const auto rates = std::ranges::minmax(plot.points, {}, &Roofline::Point::gflops);
  double left = intensities.min.flops_per_byte;
  double right = intensities.max.flops_per_byte;
  for (const Roofline::Slope& slope : plot.slopes) {
    left = std::min(left, plot.peak_gflops / slope.gigabytes_per_second / 4);
    right = std::max(right, 4 * plot.peak_gflops / slope.gigabytes_per_second);
  }
  Frame frame;
  frame.x.least = decade_below(left / 1.2);
  frame.x.most = 10 * decade_below(right * 1.2);
  frame.y.least = decade_below(std::min(rates.min.gflops / 1.2, plot.peak_gflops / 10));
  frame.y.most = 2 * std::max(rates.max.gflops, plot.peak_gflops);
  return frame;
}

std::vector<double> decades_of(const svg::LogAxis& axis) {
  constexpr std::size_t k_most_decades = 20;
  std::vector<double> decades{axis.least};
  while (decades.back() * 10 < axis.most * 1.01 && decades.size() < k_most_decades) {
    decades.push_back(decades.back() * 10);
  }
  return decades;
}

std::string grid_of(const Frame& frame) {
  const auto& [x, y] = frame;
  std::string marks;
  for (const double value : decades_of(x)) {
    marks += svg::line("grid", x.place(value), y.from, x.place(value), y.to);
    marks += svg::label("middle", x.place(value), y.from + 16, fmt::format("{:g}", value));
  }
  for (const double value : decades_of(y)) {
    marks += svg::line("grid", x.from, y.place(value), x.to, y.place(value));
    marks += svg::label("end", x.from - 6, y.place(value) + 4, fmt::format("{:g}", value));
  }
  return marks;
}

std::string roofs_of(const Roofline& plot, const Frame& frame) {
  const auto& [x, y] = frame;
  const double top = y.place(plot.peak_gflops);
  double first_ridge = x.most;
  std::string marks;
  for (const auto& [title, speed] : plot.slopes) {
    const double ridge = plot.peak_gflops / speed;
    const double start = std::max(x.least, y.least / speed);
    first_ridge = std::min(first_ridge, ridge);
    marks += fmt::format("<g><title>{}</title>{}</g>", escape_markup(title),
                         svg::line("roof", x.place(start), y.place(start * speed), x.place(ridge), top));
  }
  return marks + svg::line("roof", x.place(first_ridge), top, x.to, top) +
         svg::label("end", x.to - 4, top - 6, fmt::format("{:.0f} GFLOP/s", plot.peak_gflops));
}

} // namespace

std::string render_svg(const Roofline& plot) {
  if (plot.points.empty()) {
    return {};
  }
  const Frame frame = frame_for(plot);
  std::string marks = grid_of(frame) + roofs_of(plot, frame);
  for (const Roofline::Point& point : plot.points) {
    marks +=
      fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"><title>{}</title></circle>)",
                  frame.x.place(point.flops_per_byte), frame.y.place(point.gflops),
                  2.5 + (16 * std::sqrt(std::clamp(point.share, 0.0, 1.0))), escape_markup(point.title));
  }
  marks +=
    svg::label("middle", (frame.x.from + frame.x.to) / 2, Frame::k_height - 6,
               "GFLOP/s by operations per byte. A larger dot takes more time, and the lines are the limits.");
  return fmt::format(
    R"(<svg class="plot roofline" viewBox="0 0 {} {}" role="img" aria-label="Roofline">{}</svg>)"
    "\n",
    Frame::k_width, Frame::k_height, marks);
}

} // namespace paceline
