#pragma once

#include "history/timeline.hpp"

namespace paceline {

struct KernelSeries {
  std::string name; // its latest
  std::vector<SeriesPoint> points;
};

// A kernel keeps its series when it is renumbered or renamed. Series are sorted by most recent run, and then
// slowest first.
std::vector<KernelSeries> kernel_series_of(const Timeline& timeline, const CaseHistory& history);

} // namespace paceline
