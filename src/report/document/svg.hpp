#pragma once

// What the pictures of a report are drawn with.

#include "report/document/document.hpp"

#include <cmath>

namespace paceline::svg {

// From the range of some values to a range of the picture.
struct LogAxis {
  double least = 1;
  double most = 1;
  double from = 0;
  double to = 0;

  double place(double value) const {
    const double span = std::log(most / least);
    return span > 0 ? from + ((to - from) * std::log(value / least) / span) : (from + to) / 2;
  }
};

inline std::string line(std::string_view style, double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)", style, x1, y1,
                     x2, y2);
}

inline std::string label(std::string_view anchor, double x, double y, std::string_view text) {
  return fmt::format(R"(<text text-anchor="{}" x="{:.1f}" y="{:.1f}">{}</text>)", anchor, x, y,
                     escape_markup(text));
}

} // namespace paceline::svg
