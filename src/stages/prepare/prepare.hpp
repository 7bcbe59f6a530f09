#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Only a bundle is built without a look at its devices.
enum class Devices : std::uint8_t { check, ignore };

// Takes a trial as far as it goes without running it: the device, fetch, import, compile and bind.
bool prepare(Env& env, CaseRun& trial, Devices devices = Devices::check);

// The same for many, in parallel.
void prepare_all(Env& env, std::vector<CaseRun>& trials, Devices devices = Devices::check);

} // namespace paceline
