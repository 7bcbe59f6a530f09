#pragma once

// Where in the compiler a reproducer goes wrong. Both functions fill in the fault's phase and pass, as far as
// they can.

#include "experiments/fault/inquest.hpp"

namespace paceline {

// Finds the phase and pass in which the reproducer's compile fails or hangs.
void name_failing_pass(const Inquest& inquest, const Excerpt& reproducer);

// Finds the first phase and pass whose IR goes wrong even when `good` finishes the compile. `good` must build
// the reproducer correctly by itself.
void name_parting_pass(const Inquest& inquest, const Excerpt& reproducer, const Recipe& good);

} // namespace paceline
