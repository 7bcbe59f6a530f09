#pragma once

#include "experiments/fault/inquest.hpp"
#include "record/case_comparison.hpp"

namespace paceline {

// Whether the whole case passes with these compiler flags in place of its own.
using PassesWith = std::function<bool(const FlagList&)>;

// Tries flags on the reproducer, and then on the model, and notes each in `tried`. Fills in the fault's cure.
// Returns a recipe that gets the reproducer right.
std::optional<Recipe> find_cure(const Inquest& inquest, const Excerpt& reproducer,
                                const FlagList& users_flags, const PassesWith& passes_with,
                                std::vector<Experiment>& tried);

} // namespace paceline
