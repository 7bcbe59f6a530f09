#pragma once

// What paceline asks of iree-compile's flags, and the flags that it adds.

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

// Adds the flags of the target `cpu` below `flags`, unless they name another target device.
FlagList with_cpu_defaults(const FlagList& flags);

bool targets_cpu(const FlagList& flags);
// Whether they compile for a CPU without saying which, so that only its oldest instructions are used.
bool leaves_cpu_open(const FlagList& flags);
// Of a module that is split over several. 1 for any other.
std::size_t device_count(const FlagList& flags);
// The flag, if there is one, that makes the module depend on the machine that compiles it.
std::optional<Flag> flag_meaning_host(const FlagList& flags);
bool keeps_f64(const FlagList& flags);
std::optional<std::string> statistics_file_of(const FlagList& flags);
// Those that decide the function's types.
FlagList type_flags_among(const FlagList& flags);
// Those that a build with default optimizations has too.
FlagList target_flags_among(const FlagList& flags);

// Whether it asks for output besides the module, which a cached result would not give.
bool is_dump_flag(const Flag& flag);
// Whether these can only be served by compiling: they dump, or run a program of the user's.
bool bypasses_cache(const FlagList& flags);

} // namespace paceline
