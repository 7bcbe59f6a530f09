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

// The recipes as this release spells them, without the flags that the case already has.
struct Cookbook {
  std::vector<Candidate> starts;
  std::vector<Switch> variations; // each is added to the best start
  std::vector<Switch> tilings;    // that can stand in for each other
  std::vector<Remedy> remedies;
};

// Whether the compiler's --help lists the flag. True if the help is not known.
bool is_offered(const Flag& flag, const RecipeSubject& subject);

// `own` are the user's flags. Each is tried alone, and on top of the best start.
Cookbook cookbook_for(const RecipeSubject& subject, const FlagList& own);

// Adds a switch, and removes those that it would override.
Candidate with_switch(Candidate candidate, const Switch& added);

} // namespace paceline
