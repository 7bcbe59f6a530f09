#pragma once

#include "base/files.hpp"

// What kind of program a source is, as far as a search of its bytes tells.

namespace paceline {

// What a call may do besides returning its results.
struct Effects {
  bool keeps_state = false; // in mutable globals
  bool changes_arguments = false;
  bool are_unknown = false; // there is no source to look at

  bool any() const { return keeps_state || changes_arguments; }
};

// Of the whole module, as text or as bytecode. In doubt it has an effect, which only costs a further check.
Result<Effects> effects_of(const fs::path& source);

// False if it may use an integer as an index or a divisor, so that made-up ones could be out of range.
Result<bool> takes_any_integers(const fs::path& source);

// Whether it is one `hal.executable`, as the compiler dumps them, which has no function to call.
bool is_lone_executable(const fs::path& source);

// Whether it is such a dump, or a dispatch benchmark: both have been compiled for a target already.
bool carries_its_target(const fs::path& source);

} // namespace paceline
