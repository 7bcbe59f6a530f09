#pragma once

#include "cli/parser/command.hpp"

namespace paceline {

Subcommand legacy_run_command();

// Each option also answers to its name with dashes in place of underscores.
OptionGroup with_dashed_names(OptionGroup group);

// To stdout if `file` is empty.
Result<> write_output(const std::string& file, std::string_view text, Console& console);

// Prints the failures among the cases. `logs` is the output folder, if that outlasts the command.
ExitCode report_failures(std::vector<CaseResult> cases, const fs::path& logs, Console& console);

} // namespace paceline
