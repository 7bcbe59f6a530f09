#pragma once

// The decisions of a search for the fastest flags, apart from how candidates are built and run. A candidate
// without switches is the case as given.

#include "experiments/tuning/recipes.hpp"
#include "record/tuning.hpp"
#include "stats/paired_sampler.hpp"

#include <map>

namespace paceline {

// What became of calling a candidate, and of checking its outputs.
struct Check {
  TrialStatus status = TrialStatus::timed; // here, `timed` means fit to be timed
  std::string reason;
  std::string command; // that locates its fault
};

// Exploring stops early enough to leave time for confirming.
enum class SearchPhase : std::uint8_t { exploring, confirming };

// What lets a search resume where an earlier one stopped. Confirmations are never saved.
struct TuningNotes {
  std::map<std::string, Comparison> looks; // by the identities of both sides
  Strings unreliable;                      // identities that passed a check and then failed one
};

struct TuningSearch {
  Cookbook cookbook;
  Built given;
  std::size_t jobs = 1;
  double margin = 0.03; // a flag that gains less adds nothing

  std::function<std::vector<Built>(const std::vector<Candidate>&, SearchPhase)> build; // all at once
  std::function<Check(const Candidate&)> check;
  // Fresh pairs, as candidate / rival. Nothing if one of them fails.
  std::function<std::optional<PairedSampler>(const Candidate&, const Candidate& rival, const IsSettled&)>
    pairs;
  std::function<bool(SearchPhase)> is_out_of_time;

  TuningNotes notes;

  // These may be left out.
  std::function<void()> on_note;
  std::function<void(const Trial&)> on_tried;
};

struct FoundTuning {
  Tuning tuning; // all but `tuned`
  Candidate winner;
  Candidate measured; // the same, or one with further flags that change nothing
};

// Tries the starts, varies the best, confirms it against the case as given, and strips it of what adds
// nothing.
FoundTuning search_fastest(TuningSearch& search);

} // namespace paceline
