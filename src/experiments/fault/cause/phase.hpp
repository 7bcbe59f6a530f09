#pragma once

// Where in the compiler a reproducer goes wrong. Both fill in the fault's phase and pass, as far as they can.

#include "experiments/fault/inquest.hpp"

namespace paceline {

// Those in which its compile fails or hangs.
void name_failing_pass(const Inquest& inquest, const Excerpt& reproducer);

// Those after which `good`, whose own build of it is right, can no longer finish it rightly.
void name_parting_pass(const Inquest& inquest, const Excerpt& reproducer, const Recipe& good);

} // namespace paceline
