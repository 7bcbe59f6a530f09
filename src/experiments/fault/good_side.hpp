#pragma once

// Where the right values of a model's operations come from.

#include "experiments/fault/inquest.hpp"

namespace paceline {

// Chooses the good side: `base` if it is not null, else the case's reference, else a build that gives the
// expected values or at least runs. Its values are stored in the bad specimen. False if there is no such
// side.
Result<bool> find_good_side(Inquest& inquest, const CaseRun* base);

// Whether the matching piece of the good side's source shows the symptom on the good side.
Sign look_on_good_side(const Inquest& inquest, const ir::Piece& piece);

// Builds with the same target and otherwise default flags, by releases other than that of `recipe`. One that
// is not installed yet is installed only when its function is called.
std::vector<std::function<Result<Recipe>()>> other_releases(const Recipe& recipe, Env& env);

Recipe with_default_flags(Recipe recipe);
// The same recipe for vmvx, an interpreter that shares no code generation with any other target.
Recipe on_vmvx(const Recipe& recipe);

} // namespace paceline
