#pragma once

// The flags that `tune` tries, from recipes.txt.

#include "experiments/flag_search.hpp"

namespace paceline {

// What decides which recipes can matter.
struct RecipeSubject {
  SwitchSubject model;
  Flags flags;               // of the case
  std::string compiler_help; // empty if it is not known
  bool may_use_host_cpu = false;
  bool trades_accuracy = false;
};

// A switch that may make a failing candidate work.
struct Remedy {
  Switch cure;
  std::string symptom; // a word of the failure's message; empty for wrong outputs
};

// Each as this release spells it, and without what the case has already.
struct Cookbook {
  std::vector<Candidate> starts;
  std::vector<Switch> variations; // each is added to the best start
  std::vector<Switch> tilings;    // that can stand in for each other
  std::vector<Remedy> remedies;
};

// Whether the compiler lists it, or may have it for all that is known.
bool is_offered(const Flag& flag, const RecipeSubject& subject);

// `own` are the user's flags. Each is tried alone, and on top of the best start.
Cookbook cookbook_for(const RecipeSubject& subject, const FlagList& own);

// It replaces whatever it would override.
Candidate with_switch(Candidate candidate, const Switch& added);

} // namespace paceline
