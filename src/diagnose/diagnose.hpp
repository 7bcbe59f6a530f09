#pragma once

#include "base/process/process.hpp"

#include <span>

namespace paceline {

enum class ToolFamily : std::uint8_t { compiler, runtime, other };

// A piece of a tool's output that gives away the cause of a failure.
struct Marker {
  std::string_view text;
  ErrorKind kind = ErrorKind::error;
  std::string_view advice; // what it means or what to do, where the tool's own words do not say
};

// The kind, signature and message of a process that failed. `tool` names it in the message. Exit codes
// say little, since exit 1 covers a bad flag, a full disk and a missing GPU alike, so the text decides.
Error diagnose(const ProcessResult& process, ToolFamily family, std::string_view tool);

// The same for a tool that brings its own markers.
Error diagnose(const ProcessResult& process, std::span<const Marker> markers, std::string_view tool);

// `error`, with the command and all that it printed.
Failed with_output(Error error, std::string_view command, const ProcessResult& process);

// Runs a program that is not one of IREE's, and turns its failure into an error of kind `kind`, unless the
// machine is to blame.
Result<ProcessResult> run_checked(const Command& command, std::string_view tool, ErrorKind kind);

// The errors and warnings of a compile, one line each, without repeats. An error in a compile that exits 0
// usually means that a flag was ignored.
Strings compiler_diagnostics(std::string_view log);

} // namespace paceline
