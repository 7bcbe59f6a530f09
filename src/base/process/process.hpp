#pragma once

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <map>

namespace paceline {

using Environment = std::map<std::string, std::string>;

// A time on the clock of waking_time(), or nothing for no deadline.
using Deadline = std::optional<Clock::time_point>;

struct ProcessLimits {
  Duration timeout = 1min;
  std::uint64_t memory = 0; // resident bytes of the whole process tree; 0 for no limit

  // With a shorter timeout, if the deadline comes first.
  ProcessLimits ending_by(const Deadline& deadline) const;
};

struct Command {
  Strings argv;
  fs::path folder;               // the working folder; empty for ours
  Environment env;               // on top of ours
  std::string hidden_env_prefix; // variables of ours that start with this are not passed on
  std::string input;             // standard input
  ProcessLimits limits;
  std::vector<int> cores;       // the CPUs that it may use; empty for all of ours
  bool is_batch = false;        // SCHED_BATCH: a waking thread does not preempt another
  bool private_network = false; // a network namespace of its own, with only loopback
  bool holds_input = false;     // stdin stays open and empty, so that the child sees EOF when we exit
  bool is_cleanup = false;      // it runs even after an interrupt
  std::size_t capture_limit = std::size_t{1} << 20U; // bytes kept of each stream: its start and its end
};

// Appended to the errors about a private network namespace that cannot be created.
inline constexpr std::string_view k_namespace_advice =
  "allow user namespaces, on Ubuntu with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`";

enum class Ending : std::uint8_t { exited, signalled, timed_out, over_memory };

struct ProcessResult {
  Ending ending = Ending::exited;
  int code = 0; // the exit code, or the number of the signal
  std::string out;
  std::string err;
  Duration wall{};
  Duration cpu{};
  std::uint64_t peak_rss = 0; // of the largest process in the tree
  ProcessLimits limits;

  bool succeeded() const { return ending == Ending::exited && code == 0; }
};

// Runs a command to its end, with a private TMPDIR. Nothing that it started outlives the call, or this
// process. A command that fails is a ProcessResult like any other; an Error means that it could not be
// started or that we were interrupted.
Result<ProcessResult> run_process(const Command& command);

// "SIGSEGV" for 11.
std::string signal_name(int signal_number);
// "exited with code 1", "died of SIGSEGV", "did not finish within 30.0 s".
std::string describe_ending(const ProcessResult& finished);

} // namespace paceline
