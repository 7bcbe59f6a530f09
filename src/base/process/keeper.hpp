#pragma once

// The keeper is a small process between us and each child. It is this program, started again under another
// name. It exists because:
//  - it sees our end of a socket close even if we die of SIGKILL, and then ends the child's whole tree;
//  - orphans are handed to it, so a descendant cannot escape by leaving the process group;
//  - a child's peak memory starts from its parent's, so that parent must be small.

#include "base/process/process.hpp"

#include <sched.h>

namespace paceline {

inline constexpr const char* k_keeper_name = "process-keeper";
inline constexpr int k_keeper_socket = 3;

// Sent over the socket, followed by the working folder and `env_bytes` of NUL-terminated NAME=VALUE entries.
// The variables use the socket so that they neither affect the keeper (LD_PRELOAD) nor show in its arguments
// (tokens).
struct KeeperOrders {
  ProcessLimits limits;
  cpu_set_t cores{};
  bool is_batch = false;
  bool private_network = false;
  std::size_t folder_bytes = 0;
  std::size_t env_bytes = 0;
};

enum class StartStep : std::uint8_t { folder, temp_folder, fork, cores, network, exec };

struct StartFailure {
  StartStep step = StartStep::exec;
  int error_number = 0; // 0 if the child started
};

struct KeeperReport {
  StartFailure start;
  Ending ending = Ending::exited;
  int code = 0;
  Duration wall{};
  Duration cpu{};
  std::uint64_t peak_rss = 0;
};

// The first thing that every main() calls. Does not return if this process was started as a keeper.
void become_keeper_if_asked(char** argv);

} // namespace paceline
