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
  std::string name;       // in the recipes of `tune`
};

// What decides whether a switch can matter.
struct SwitchSubject {
  std::string driver;
  Strings kernels;          // of both sides; empty if they are not known
  bool is_compiled = false; // so only the runtime's flags can change
  bool runs = true;         // false if what went wrong happens in the compiler
};

// `condition` is "matmul", "conv" or the start of a driver's name.
bool holds(std::string_view condition, const SwitchSubject& subject);

std::vector<Switch> switches_for(const SwitchSubject& subject);

// Whether both are single flags, and neither overrides the other.
bool can_pair(const Switch& one, const Switch& other);

} // namespace paceline
