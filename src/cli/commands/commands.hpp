#pragma once

#include "cli/parser/command.hpp"

namespace paceline {

// The program itself, which holds all the others.
Subcommand program_command();

Subcommand run_command();
Subcommand tune_command();
Subcommand build_command();
Subcommand compare_command();
Subcommand bisect_command();
Subcommand test_command();
Subcommand trace_command();
Subcommand plan_command();
Subcommand report_command();
Subcommand history_command();
Subcommand demo_command();
Subcommand init_command();
Subcommand doctor_command();
Subcommand toolchain_command();
Subcommand cache_command();
Subcommand legacy_command();
Subcommand completion_command();
Subcommand man_command();

} // namespace paceline
