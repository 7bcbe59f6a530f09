#pragma once

#include "cli/command.hpp"

namespace paceline {

Subcommand run_command();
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

} // namespace paceline
