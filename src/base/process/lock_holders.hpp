#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace paceline {

// The processes that have a lock on this open file. Those of another container cannot be seen.
std::vector<pid_t> lock_holders(int fd);

// "process 4711 (paceline, user alice, stopped)".
std::string describe_process(pid_t pid);

} // namespace paceline
