#pragma once

#include "base/process/process.hpp"

namespace paceline {

// "SOURCE:LINE: CODE; message; annotation; ..." as IREE's runtime prints it.
struct Status {
  std::string code;
  std::string message;
  std::string details; // from the message to the end of its line
};

// The first status on stderr, else on stdout.
std::optional<Status> find_status(const ProcessResult& process);

// The first line of `text` that holds a compiler's or a linker's "error: ", to the end of the text.
std::string_view from_first_error(std::string_view text);

// Takes out of a message what varies between failures with one cause: names, paths, types and numbers.
std::string scrub(std::string_view message);

// A short text that failures with one cause share, on any model and across releases.
std::string signature_of(const ProcessResult& process);

} // namespace paceline
