#pragma once

#include "base/text.hpp"

#include <cstdint>

namespace paceline {

// What an option is about. This decides which of the commands that paceline derives from the user's keep it.
enum class Scope : std::uint8_t {
  subject,  // what is run, and within what bounds. A bisection that the history suggests keeps these
  method,   // the toolchain, and how this one run measures. A rerun of one case keeps these too
  place,    // which part is run, and under what names. A shard on Slurm keeps these too
  delivery, // what becomes of the results, which happens only once
  none,     // its command makes no record
};

// An argument as it was understood: a bare word, "--switch" or "--name=value".
struct GivenOption {
  std::string word;
  Scope scope = Scope::none;
};

using CommandLine = std::vector<GivenOption>;

// Those of that scope, and of the ones before it.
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
