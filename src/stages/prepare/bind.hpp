#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Works out the call from the module and the model: chooses the function, makes inputs that were not given,
// and checks the inputs and expected outputs against the signature before anything runs.
Result<> bind(Env& env, CaseRun& trial);

} // namespace paceline
