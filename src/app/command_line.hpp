#pragma once

#include "base/text.hpp"

#include <cstdint>

namespace paceline {

// What an option is about. paceline derives other commands from the user's, and the scope decides which of
// them keep the option.
enum class Scope : std::uint8_t {
  subject,  // what is run, and within what bounds. A bisection that the history suggests keeps these
  method,   // the toolchain, and how this one run measures. A rerun of one case keeps these too
  place,    // which part is run, and under what names. A shard on Slurm keeps these too
  delivery, // what becomes of the results, which happens only once
  none,     // an option of a command that makes no record
};

// An argument as it was understood: a bare word, "--switch" or "--name=value".
struct GivenOption {
  std::string word;
  Scope scope = Scope::none;
};

using CommandLine = std::vector<GivenOption>;

// The arguments whose scope is `last` or an earlier one.
inline Strings words_up_to(Scope last, const CommandLine& line) {
  Strings words;
  for (const GivenOption& option : line) {
    if (option.scope <= last) {
      words.push_back(option.word);
    }
  }
  return words;
}

} // namespace paceline
