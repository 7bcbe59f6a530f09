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
  unchecked, // the check of its outputs could not have failed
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
  Strings flags; // these and `run_flags` are added to the case's own
  Strings run_flags;
  TrialStatus status = TrialStatus::untried;
  std::optional<double> ratio; // time relative to the original case; unconfirmed, so may be noise
  std::uint64_t pairs = 0;
  std::string reason;  // unless it is timed
  std::string command; // a command that locates the candidate's fault, if it has one
};

struct CaseResult;

struct Tuning {
  Strings flags; // these and `run_flags` are empty if no candidate beat the original case
  Strings run_flags;
  Strings target_flags; // for a target that gives the winner's module; empty unless there are `flags`
  // The best candidate's time relative to the original case, from fresh pairs, with a 95% interval. It wins
  // only if this confirms the gain.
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
