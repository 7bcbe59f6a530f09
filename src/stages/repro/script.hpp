#pragma once

#include "cache/store.hpp"
#include "plan/case.hpp"

namespace paceline {

// Shell commands that fetch, import, compile and run a case with the IREE tools on PATH, in a folder named
// after the case. Nothing is run or downloaded to find them, but random inputs are written to the store.
Result<Strings> script_for(Case spec, Store& store);

} // namespace paceline
