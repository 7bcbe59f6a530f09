#pragma once

// The decisions of a search for flags that make head behave like base, apart from how they are built and run.

#include "experiments/switches.hpp"
#include "iree/flags/flag_list.hpp"
#include "record/case_comparison.hpp"

#include <functional>

namespace paceline {

inline constexpr double k_most_of_loss = 0.8;  // restoring this share of the loss ends the search
inline constexpr double k_least_of_loss = 0.5; // a flag must restore this share to be named as the cause

// Head with something changed.
struct Candidate {
  Strings undone; // flags in which it differs from base
  std::vector<Switch> added;

  Strings flags() const;
  std::string description() const;
};

inline constexpr std::array k_flag_lists{&Flags::compile, &Flags::run, &Flags::benchmark};

Flags flags_with(const Candidate& candidate, const Flags& base, Flags head);

struct Built {
  std::optional<std::string> identity; // equal for two that must behave alike; nothing if it did not compile
  bool is_unusable = false;            // as when the compiler lacks the flag
};

// A first look, whose figure may be noise.
struct Screening {
  std::optional<double> restored;
  std::string reason; // why there is no figure
};

// The share of the loss that a candidate restores, with its 95% interval.
struct Share {
  double value = 0;
  Interval range;

  bool is_precise() const;
};

struct FlagSearch {
  Strings differing;            // flags that the two sides do not agree on
  std::vector<Switch> switches; // in the order to try them
  Built head;
  std::size_t jobs = 1;

  // Builds a batch in parallel. Each candidate is screened, and perhaps confirmed, before the next batch is
  // built.
  std::function<std::vector<Built>(const std::vector<Candidate>&)> build;
  std::function<Screening(const Candidate&)> screen;
  // Measures again with fresh pairs. Nothing if they give no interval.
  std::function<std::optional<Share>(const Candidate&)> confirm;
  std::function<bool()> is_out_of_time;

  // These two may be left out. A round's size is known only when it begins.
  std::function<void(std::string_view round, std::size_t candidates)> on_round;
  std::function<void(const Experiment&, std::size_t left_in_round)> on_tried;
};

// Undoes the differing flags, then adds each switch, and then pairs of them. It fills in all but the `cause`.
Explanation search_flags(const FlagSearch& search);

} // namespace paceline
