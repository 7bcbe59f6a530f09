#pragma once

// Choosing a model from a repository on the hub.

#include "base/progress.hpp"
#include "cache/store.hpp"
#include "plan/model.hpp"

namespace paceline {

struct HubModel {
  std::string source; // at a commit
  Strings companions; // of a checkpoint, by their names beside it
};

// Whether the repository must be listed: it is named as a whole, or for a checkpoint.
bool needs_listing(std::string_view source);

// Chooses the model among the `files` of `repository`. If `runtime` is not empty, only files that it reads
// count.
Result<std::string> choose_file(std::string_view repository, const Strings& files, std::string_view runtime);

// Like a file, a listing is downloaded once, so the commit stays the same from then on.
Result<HubModel> find_in_repository(const Model& model, Store& cache, Progress& progress);

// The inputs of a checkpoint. Only its configs are downloaded.
Result<std::vector<Value>> inputs_from_configs(const HubModel& model, Store& cache, Progress& progress);

} // namespace paceline
