#pragma once

// What paceline asks of the flags of iree-run-module and iree-benchmark-module.

#include "iree/flags/flag_list.hpp"
#include "iree/runtime_tools.hpp"

namespace paceline {

// Workers pin themselves, and would otherwise leave the cores that the process was given.
Flags with_pinned_workers(Flags flags, std::string_view driver, const std::vector<int>& cores);

// How many threads do the work, if the driver or the flags say so.
std::optional<std::uint64_t> worker_count(const Flags& flags, std::string_view driver);

// Those without which a module does not load.
FlagList plugin_flags_among(const FlagList& flags);
// Those that say how many workers there are, and where.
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

// Hands each of the user's runtime flags to the tools that know it. The benchmark tool takes any flag in
// silence, so one that is misspelt, or that would falsify the result, is refused here.
Result<RunFlags> sort_run_flags(const Flags& flags, const RuntimeAbilities& abilities,
                                Batching batching = Batching::by_flags);
// For tools that have not been asked what they know.
RunFlags unsorted_run_flags(const Flags& flags);

} // namespace paceline
