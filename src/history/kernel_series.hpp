#pragma once

#include "history/timeline.hpp"

namespace paceline {

struct KernelSeries {
  std::string name; // its latest
  std::vector<SeriesPoint> points;
};

// A kernel keeps its series when it gets another number, or another name for the same work. Those that ran
// last come first, and among them the slowest.
std::vector<KernelSeries> kernel_series_of(const Timeline& timeline, const CaseHistory& history);

} // namespace paceline
