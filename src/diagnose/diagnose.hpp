#pragma once

#include "base/process/process.hpp"

namespace paceline {

enum class ToolFamily : std::uint8_t { compiler, runtime, importer, other };

// The kind, signature and message of a process that failed. `tool` names it in the message. Exit codes
// say little, since exit 1 covers a bad flag, a full disk and a missing GPU alike, so the text decides.
Error diagnose(const ProcessResult& process, ToolFamily family, std::string_view tool);

// Runs a program that is not one of IREE's, and turns its failure into an error of kind `kind`, unless the
// machine is to blame.
Result<ProcessResult> run_checked(const Command& command, std::string_view tool, ErrorKind kind);

// The errors and warnings of a compile, one line each, without repeats. An error in a compile that exits 0
// usually means that a flag was ignored.
Strings compiler_diagnostics(std::string_view log);

} // namespace paceline
