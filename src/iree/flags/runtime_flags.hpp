#pragma once

// Queries on the flags of iree-run-module and iree-benchmark-module.

#include "iree/flags/flag_list.hpp"
#include "iree/runtime_tools.hpp"

namespace paceline {

// Restricts local-task's workers to `cores`. They set their own affinity, and would otherwise ignore the
// process's.
Flags with_pinned_workers(Flags flags, std::string_view driver, const std::vector<int>& cores);

// How many threads do the work, if the driver or the flags say so.
std::optional<std::uint64_t> worker_count(const Flags& flags, std::string_view driver);

// The flags that load executable plugins, without which a module may not load.
FlagList plugin_flags_among(const FlagList& flags);
// The flags that set the number and placement of workers.
FlagList worker_flags_among(const FlagList& flags);
FlagList flags_to_reuse_memory();

struct RunFlags {
  FlagList run_module;
  FlagList benchmark_module;
  std::uint64_t batch_size = 1;
};

// What repeats a function's work by the batch size.
enum class Batching : std::uint8_t {
  by_flags,  // nothing, unless a flag says so
  by_itself, // IREE's dispatch benchmarks
  by_calls,  // the tool calls an asynchronous function that often
};

// Passes each of the user's runtime flags to the tools that support it. The benchmark tool silently accepts
// any flag, so misspelt flags and those that would falsify the result are rejected here.
Result<RunFlags> sort_run_flags(const Flags& flags, const RuntimeAbilities& abilities,
                                Batching batching = Batching::by_flags);
// Like sort_run_flags() without its checks, for when the tools' abilities are unknown.
RunFlags unsorted_run_flags(const Flags& flags);

} // namespace paceline
