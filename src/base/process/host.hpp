#pragma once

#include "base/text.hpp"
#include "base/units.hpp"

namespace paceline {

// The CPUs that this process may use, and all that the host has.
std::size_t usable_cores();
std::size_t online_cores();
// Core numbers may have gaps, because cores can be offline.
bool is_online_core(int core);
// usable_cores(), counting the SMT threads of one core once.
std::size_t physical_cores();
// A core that this process may use: the one that it was running on at the first call.
int chosen_core();
std::string host_name();
// For an Arm server, whose /proc/cpuinfo names no model: "aarch64 part 0xd0c".
std::string nameless_cpu(std::string_view architecture, std::string_view part);
// "AMD EPYC 7763, 2 cores".
std::string host_label();
// The CPU's model and features: all that "compile for this host" depends on.
std::string cpu_identity();
Strings cpu_features();
// One sentence, with its cure, for each setting or condition that makes timings on this host noisy.
Strings noise_sources();

// The CPU time spent by all processes on the host since boot, including steal time.
Duration host_busy_time();
// The number of runnable threads on the host, not counting the caller.
std::size_t other_running_threads();
// False if this process has another scheduling policy, as under `chrt`. Children inherit that policy.
bool has_default_scheduling();

// Whether a child can be given a network namespace of its own.
bool can_isolate_network();
Result<int> free_loopback_port();

} // namespace paceline
