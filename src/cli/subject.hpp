#pragma once

// From the command line to cases: the subject, one model's settings, and the selection.

#include "cli/command.hpp"
#include "plan/cases.hpp"

namespace paceline {

struct SubjectOptions {
  Selection selection;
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
Setter add_flag(Strings& flags);

OptionGroup model_options(SubjectOptions& options);
OptionGroup flag_options(Flags& flags);
OptionGroup selection_options(Selection& selection);
Option trace_option(SubjectOptions& options);

struct Plan {
  std::vector<Case> cases;
  fs::path folder;  // of the suite or the model
  std::string iree; // the toolchain that the suite asks for
};

// `subject` is a suite file, a model, or empty for paceline.toml.
Result<Plan> load_plan(const std::string& subject, SubjectOptions options, Progress& progress);

} // namespace paceline
