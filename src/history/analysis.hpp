#pragma once

#include "history/timeline.hpp"

namespace paceline {

struct HistoryStep {
  std::size_t case_index = 0;
  Metric metric = Metric::latency;
  std::uint32_t before = 0; // with `after`, an index into Timeline::moments
  std::uint32_t after = 0;
  double ratio = 1;
  std::string setup_change;
  std::optional<std::string> accepted; // the reason given, if the step was accepted
  std::string next_command;
};

inline constexpr std::size_t k_default_window = 500;

// Among the latest `window` points of each series. Newest first, and within a revision the largest first.
// The commands that they suggest have the options of the run, except those named in `left_out`.
std::vector<HistoryStep> find_history_steps(const Timeline& timeline, std::size_t window,
                                            const Strings& left_out);

// The values of single runs since the last accepted level, oldest first.
std::vector<double> runs_since_accepted(const CaseHistory& history, Metric metric);

} // namespace paceline
