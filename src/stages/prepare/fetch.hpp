#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Downloads and generates what the model names, so that all its locations are files on this host.
Result<> fetch(Env& env, CaseRun& trial);

} // namespace paceline
