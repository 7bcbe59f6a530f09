#pragma once

#include "app/jobs/job.hpp"
#include "cli/parser/command.hpp"

namespace paceline {

// What `run` and `tune` have in common, which is all but a name, a summary, examples and these two groups of
// options.
Subcommand running_command(const std::shared_ptr<RunOptions>& options, OptionGroup measuring,
                           const OptionGroup& searching);

} // namespace paceline
