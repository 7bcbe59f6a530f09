#pragma once

#include "base/text.hpp"
#include "base/units.hpp"

namespace paceline {

// The CPUs that this process may use, and all that the host has.
std::size_t usable_cores();
std::size_t online_cores();
// Numbers may have gaps, where cores are offline.
bool is_online_core(int core);
// Those that this process may use, counting the threads of one core once.
std::size_t physical_cores();
// One that it may use: where the scheduler had put this process when it first asked.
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

// CPU time spent by everything on the host since boot, with the time that a hypervisor took away.
Duration host_busy_time();
// The threads that run or wait for a core just now, apart from the one that asks.
std::size_t other_running_threads();
// False under `chrt`, whose choice children inherit.
bool has_default_scheduling();

// Whether a child can be given a network namespace of its own.
bool can_isolate_network();
Result<int> free_loopback_port();

} // namespace paceline
