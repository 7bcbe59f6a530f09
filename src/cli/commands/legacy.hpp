#pragma once

#include "cli/parser/command.hpp"

namespace paceline {

Subcommand legacy_run_command();

// Each option also answers to its name with dashes in place of underscores.
OptionGroup with_dashed_names(OptionGroup group);

} // namespace paceline
