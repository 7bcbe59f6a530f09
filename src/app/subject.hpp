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
  bool has_other_side = false; // there is another side to compare the outputs with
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
  std::optional<Record> built; // for a bundle, the record of its build
  Strings all_devices;         // the devices before --device is applied; needed for shards
};

// A model with nothing but a name and a source.
Result<Model> model_named(const std::string& subject);

// `name` is a suite file, a bundle, a model, or empty for paceline.toml. An empty selection is an error, but
// a shard may be empty.
Result<Subject> load_subject(const std::string& name, SubjectOptions options, Progress& progress);

// Adds to the plan's shard what `report` needs to check that the shards make up a complete run.
void note_place_in_run(Subject& subject, const Selection& selection);

// Empty unless the options name a record to balance the shards by.
Result<Costs> shard_costs(const SubjectOptions& options);

} // namespace paceline
