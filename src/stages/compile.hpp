#pragma once

#include "stages/trial.hpp"

namespace paceline {

// Gives the trial its module, and that of its reference target, from the cache if they are there.
Result<> compile(Context& context, Trial& trial);

// Compiles once more, past the cache, to see what that costs.
Result<Finished> compile_again(Context& context, Trial& trial);

} // namespace paceline
