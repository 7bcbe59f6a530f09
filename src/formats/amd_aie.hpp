#pragma once

#include "base/json/json.hpp"
#include "record/record.hpp"

namespace paceline {

// The history that iree-amd-aie keeps on its gh-pages branch: a list of runs, oldest first.

bool is_amd_aie_history(const Json& json);

// The revisions get no `order`. Only their position in the list orders them.
Result<std::vector<Record>> records_of_amd_aie(const Json& json);

} // namespace paceline
