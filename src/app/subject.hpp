#pragma once

#include "base/progress.hpp"
#include "plan/plan.hpp"
#include "plan/selection.hpp"
#include "record/record.hpp"

namespace paceline {

// The options that say what to run.
struct SubjectOptions {
  Selection selection;
  std::string side_target;     // of one side of a comparison
  bool has_other_side = false; // to compare its outputs with
  std::optional<Shard> shard;
  std::string shard_costs;
  Flags flags;
  std::optional<TraceLevel> trace;

  std::string function;
  std::vector<Value> inputs;
  std::vector<Value> expected;
  std::vector<Parameters> parameters;
  std::string reference;
  Tolerance tolerance;
  std::optional<Items> items;
  std::string python;
  bool allows_pickle = false;
};

inline constexpr const char* k_default_suite = "paceline.toml";

// What the command line names, turned into cases.
struct Subject {
  Plan plan;
  std::optional<Record> built; // of a bundle: what came of compiling it
  Strings all_devices;         // that it would have without --device, where a shard needs to know
};

// A model with nothing but a name and a source.
Result<Model> model_named(const std::string& subject);

// `name` is a suite file, a bundle, a model, or empty for paceline.toml. Only a shard may have no cases.
Result<Subject> load_subject(const std::string& name, SubjectOptions options, Progress& progress);

// Adds to the plan's shard what else `report` needs to tell whether a run is whole.
void note_place_in_run(Subject& subject, const Selection& selection);

// Empty unless the options name a record to balance the shards by.
Result<Costs> shard_costs(const SubjectOptions& options);

} // namespace paceline
