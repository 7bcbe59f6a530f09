#pragma once

#include "iree/flags/flag_list.hpp"

namespace paceline {

// What sets some of IREE's flags apart from the rest.
enum class FlagTrait : std::uint8_t {
  repeats,      // the tool collects all of that name into a list
  writes_path,  // its value is a file or a folder to write
  reads_path,   // its value may be a path, even if it looks like a plain word
  dumps,        // it asks for output besides the module
  runs_program, // it runs a user's program during the compile
  sets_types,   // it decides the types of the function's arguments and results
  sets_target,  // it says what the module is for, or what the compiler needs to read the source
};

bool has_trait(const Flag& flag, FlagTrait trait);

} // namespace paceline
