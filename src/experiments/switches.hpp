#pragma once

// The flags that --explain tries by itself, from known_switches.txt.

#include "base/text.hpp"
#include "trace/kernel_name.hpp"

namespace paceline {

struct Switch {
  Strings flags;
  bool is_for_runtime = false;
  bool chooses_tiling = false;
  bool turns_off = false; // one optimization, which may be the one with a fault
};

// What decides whether a switch can matter.
struct SwitchSubject {
  std::string driver;
  Strings kernels;          // of both sides; empty if they are not known
  bool is_compiled = false; // so only the runtime's flags can change
  bool runs = true;         // false if what went wrong happens in the compiler
};

std::vector<Switch> switches_for(const SwitchSubject& subject);

// Whether neither overrides the other.
bool can_pair(const Switch& one, const Switch& other);

} // namespace paceline
