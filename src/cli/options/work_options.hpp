#pragma once

#include "app/workspace.hpp"
#include "cli/parser/command.hpp"
#include "experiments/explain.hpp"

namespace paceline {

OptionGroup measuring_options(WorkOptions& options);
// The same, for commands that measure in pairs.
OptionGroup comparing_options(WorkOptions& options);
OptionGroup explain_options(ExplainSettings& settings);
OptionGroup slurm_options(WorkOptions& options);
Option fail_on_option(WorkOptions& options, const Strings& choices);
Option history_option(std::string& file);
Option sanitize_option(WorkOptions& options);
OptionGroup resource_options(WorkOptions& options);
OptionGroup output_options(WorkOptions& options);
std::vector<Option> format_options(Presentation& output);

} // namespace paceline
