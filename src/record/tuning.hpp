#pragma once

// What `tune` found for one case.

#include "base/text.hpp"
#include "base/units.hpp"

#include <array>
#include <cstdint>
#include <memory>

namespace paceline {

enum class TrialStatus : std::uint8_t {
  timed,     // its outputs match
  unchecked, // they could not have failed to
  wrong,
  failed,  // to compile or to run
  same,    // as another candidate, or as the case
  untried, // since time ran out
};

constexpr auto enum_names(TrialStatus /*tag*/) {
  return std::array{"timed", "unchecked", "wrong", "failed", "same", "untried"};
}

// One candidate, and what came of it.
struct Trial {
  std::string name;
  Strings flags; // both on top of the case's own
  Strings run_flags;
  TrialStatus status = TrialStatus::untried;
  std::optional<double> ratio; // to the case as given, from a first look that may be noise
  std::uint64_t pairs = 0;
  std::string reason;  // unless it is timed
  std::string command; // that locates its fault, if it has one
};

struct CaseResult;

struct Tuning {
  Strings flags; // both empty if nothing was shown to beat the case as given
  Strings run_flags;
  Strings target_flags; // for a target that gives the winner's module; empty unless there are `flags`
  // Of the best candidate to the case as given, from fresh pairs, with a 95% interval. The best is the winner
  // only if these confirm it.
  std::optional<double> ratio;
  std::optional<double> low;
  std::optional<double> high;
  std::uint64_t pairs = 0;
  std::optional<Nanoseconds> given_time; // the medians of those pairs
  std::optional<Nanoseconds> tuned_time;
  std::vector<Trial> tried;
  std::uint64_t compiles = 0;              // of candidates, whether or not the cache had them
  bool complete = false;                   // neither its budget nor an interrupt cut the search short
  std::shared_ptr<const CaseResult> tuned; // the case with the winner's flags

  bool has_winner() const { return !flags.empty() || !run_flags.empty(); }
};

} // namespace paceline
