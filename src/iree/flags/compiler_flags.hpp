#pragma once

// Queries on iree-compile's flags, and the flags that paceline adds.

#include "base/files.hpp"
#include "iree/flags/flag_list.hpp"

namespace paceline {

FlagList flags_for_level(std::string_view level);   // such as "O3"
FlagList flags_for_device(std::string_view device); // such as "vulkan"
FlagList flags_for_vmvx();
FlagList flags_to_keep_f64();
FlagList flags_for_one_thread();
FlagList flags_for_vm_source();
FlagList flags_for_lone_executable();
FlagList flags_to_dump_statistics(std::string_view file);
FlagList flags_to_dump_kernel_sources(const fs::path& folder);
FlagList flags_to_dump_kernel_benchmarks(const fs::path& folder);

// Adds the default flags of the target `cpu`, unless `flags` name a target device. `flags` take precedence.
FlagList with_cpu_defaults(const FlagList& flags);

bool targets_cpu(const FlagList& flags);
// Whether the flags target a CPU without naming it, so that only baseline instructions are used.
bool leaves_cpu_open(const FlagList& flags);
// The number of devices that the module is split over, which is usually 1.
std::size_t device_count(const FlagList& flags);
// The flag, if there is one, that makes the module depend on the machine that compiles it.
std::optional<Flag> flag_meaning_host(const FlagList& flags);
bool keeps_f64(const FlagList& flags);
std::optional<std::string> statistics_file_of(const FlagList& flags);
// The flags that affect the function's argument and result types.
FlagList type_flags_among(const FlagList& flags);
// The flags that select the target or the input handling, which a build with default optimizations also
// needs.
FlagList target_flags_among(const FlagList& flags);

// Whether it asks for output besides the module, which a cached result would not give.
bool is_dump_flag(const Flag& flag);
// Whether the flags rule out a cached module, because they dump files or run an external program.
bool bypasses_cache(const FlagList& flags);

} // namespace paceline
