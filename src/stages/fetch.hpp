#pragma once

#include "stages/trial.hpp"

namespace paceline {

// Makes sure that every file that the model names is on this host.
Result<> fetch(Context& context, Trial& trial);

} // namespace paceline
