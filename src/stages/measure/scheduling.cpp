#include "stages/measure/scheduling.hpp"

#include "base/process/host.hpp"

#include <thread>

namespace paceline {
namespace {

bool is_one_free_thread(const DeviceSpec& device) {
  return device.driver == "local-sync" && device.transport == Transport{.env = device.transport.env};
}

// Linux may still be cleaning up after the last process, so a busy reading is retried.
bool is_host_quiet() {
  constexpr int k_looks = 4;
  for (int look = 0; look < k_looks; ++look) {
    if (static_cast<double>(other_running_threads()) <= k_busy_share * static_cast<double>(online_cores())) {
      return true;
    }
    std::this_thread::sleep_for(500us);
  }
  return false;
}

} // namespace

std::optional<int> core_to_share(const DeviceSpec& base, const DeviceSpec& head) {
  return is_one_free_thread(base) && is_one_free_thread(head) ? std::optional(chosen_core()) : std::nullopt;
}

// local-task pins a worker to every core, the caller's too. That worker wakes, takes the core from the caller
// and holds on to it until the next timer tick, which adds milliseconds to a third of all calls. Under
// SCHED_BATCH it waits its turn. On a busy host it would wait for the other work as well, and every call
// would last a whole number of ticks, whatever the model does.
Job steadied(Job job, const DeviceSpec& device, std::optional<int> core) {
  job.core = core;
  job.is_batch =
    has_workers(device) && is_direct(device.transport) && has_default_scheduling() && is_host_quiet();
  return job;
}

} // namespace paceline
