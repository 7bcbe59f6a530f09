#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// The generator's command, set to write `output` into `folder`.
Strings generator_command(const Generator& generator, const fs::path& folder, const fs::path& output);

// The folder that the generator filled. It runs only if its command, its packages or what it depends on
// changed.
Result<fs::path> generate(Env& env, CaseRun& trial, const Generator& generator);

} // namespace paceline
