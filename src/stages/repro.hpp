#pragma once

#include "stages/context.hpp"
#include "stages/trial.hpp"

namespace paceline {

// If `result` is an unexpected failure, or slower than `base`, writes a folder below repro/ with all that the
// case reads and a repro.sh that needs only stock IREE tools, and names it in the result. If that fails, it
// only warns.
void write_repro(Context& context, const Trial& trial, CaseResult& result, const Trial* base = nullptr);

// The same for two sides, whatever their results. Returns the folder's name below the output folder.
Result<std::string> write_pair_repro(Context& context, const Trial& base, const Trial& head);

} // namespace paceline
