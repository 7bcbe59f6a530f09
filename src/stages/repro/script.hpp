#pragma once

#include "cache/store.hpp"
#include "plan/case.hpp"

namespace paceline {

// Shell commands that fetch, import, compile and run a case with the IREE tools on PATH, in a folder named
// after the case. No tool is run to find them, but a hub repository's listing and configs may be downloaded,
// and generated inputs are written to the store.
Result<Strings> script_for(Case spec, Store& store);

} // namespace paceline
