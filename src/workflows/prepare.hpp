#pragma once

#include "stages/trial.hpp"

namespace paceline {

// Takes a trial as far as it goes without a device: fetch, import, compile and bind.
bool prepare(Context& context, Trial& trial);

// The same for many, in parallel.
void prepare_all(Context& context, std::vector<Trial>& trials);

} // namespace paceline
