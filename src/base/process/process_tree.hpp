#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace paceline {

struct Descendant {
  pid_t pid = 0;
  std::uint64_t resident_bytes = 0;
};

// Every process below `ancestor`, at any depth, as /proc shows them now.
std::vector<Descendant> descendants_of(pid_t ancestor);

} // namespace paceline
