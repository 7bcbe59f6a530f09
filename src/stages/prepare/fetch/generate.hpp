#pragma once

#include "stages/shared/env.hpp"

namespace paceline {

// The generator's command, set to write `output` into `folder`.
Strings generator_command(const Generator& generator, const fs::path& folder, const fs::path& output);

// The folder that the generator filled. It runs only if its command, its packages or what it depends on
// changed.
Result<fs::path> generate(const Generator& generator, const Model& model, Env& env);

} // namespace paceline
