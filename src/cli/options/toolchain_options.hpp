#pragma once

#include "app/toolchains.hpp"
#include "cli/parser/command.hpp"

namespace paceline {

OptionGroup toolchain_options(ToolchainOptions& options);
Option cache_option(std::string& folder);
} // namespace paceline
