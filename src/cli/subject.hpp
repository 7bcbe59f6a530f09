#pragma once

// From the command line to cases.

#include "cli/subject_options.hpp"
#include "record/bundle.hpp"

namespace paceline {

struct Plan {
  std::vector<Case> cases;
  fs::path folder;  // of the suite or the model
  std::string iree; // the toolchain that the suite asks for
  std::vector<Preset> presets;
  std::optional<Record> built; // of a bundle
  std::optional<ShardRecord> shard;
  std::size_t gates = 1; // over all shards
};

inline constexpr const char* k_default_suite = "paceline.toml";

// A model with nothing but a name and a source.
Result<Model> model_named(const std::string& subject);

// `subject` is a suite file, a bundle, a model, or empty for paceline.toml. Only a shard may have no cases.
Result<Plan> load_plan(const std::string& subject, SubjectOptions options, Progress& progress);

} // namespace paceline
