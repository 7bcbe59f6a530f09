#pragma once

#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// Refuses a download that can run code when it is loaded, unless the model allows that.
Result<> check_may_load(const Model& model);

// Downloads and generates what the model names.
Result<LocalModel> fetch(const Model& planned, Env& env);

// Checks the files of a case from a bundle against their hashes.
Result<> check_packed_files(Case spec, Env& env);

} // namespace paceline
