#pragma once

#include "cli/command.hpp"

namespace paceline {

Subcommand run_command();
Subcommand demo_command();
Subcommand doctor_command();
Subcommand toolchain_command();
Subcommand cache_command();

} // namespace paceline
