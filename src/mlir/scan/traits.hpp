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

// Scans the whole module, as text or bytecode. It errs towards reporting an effect, which costs only an extra
// check.
Result<Effects> effects_of(const fs::path& source);

// False if the program may use an integer as an index or a divisor, so generated inputs could be invalid.
Result<bool> takes_any_integers(const fs::path& source);

// Whether it is one `hal.executable`, as the compiler dumps them, which has no function to call.
bool is_lone_executable(const fs::path& source);

// Whether it is a lone executable or a dispatch benchmark. Both are already compiled for a target.
bool carries_its_target(const fs::path& source);

} // namespace paceline
