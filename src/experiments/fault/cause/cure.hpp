#pragma once

#include "experiments/fault/inquest.hpp"
#include "record/case_comparison.hpp"

namespace paceline {

// Whether the whole case passes with these compiler flags in place of its own.
using PassesWith = std::function<bool(const FlagList&)>;

// Tries flags on the reproducer and then on the model, records each attempt in `tried`, and fills in the
// fault's cure. Returns a recipe under which the reproducer works, if one was found.
std::optional<Recipe> find_cure(const Inquest& inquest, const Excerpt& reproducer,
                                const FlagList& users_flags, const PassesWith& passes_with,
                                std::vector<Experiment>& tried);

} // namespace paceline
