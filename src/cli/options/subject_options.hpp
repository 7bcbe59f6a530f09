#pragma once

#include "cli/parser/command.hpp"
#include "plan/selection.hpp"
#include "plan/shard.hpp"
#include "trace/kernel_name.hpp"

namespace paceline {

// The options that say what to run.
struct SubjectOptions {
  Selection selection;
  std::string side_target; // of one side of a comparison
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
};

// Flag files are read in, and paths made absolute.
Setter add_flag(FlagList& flags);

OptionGroup subject_argument(std::string& subject);
OptionGroup model_options(SubjectOptions& options);
OptionGroup flag_options(Flags& flags);
OptionGroup selection_options(SubjectOptions& options);
Option trace_option(SubjectOptions& options);

Option tag_option(std::vector<Tag>& tags);

} // namespace paceline
