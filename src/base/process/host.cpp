#include "base/process/host.hpp"

#include "base/process/process.hpp"

#include <netinet/in.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>

namespace paceline {
namespace {

std::string setting(const fs::path& file) {
  return std::string(trim(read_file(file).value_or("")));
}

std::string cpu_field(std::string_view name) {
  static const std::string cpuinfo = read_start("/proc/cpuinfo", 16384).value_or("");
  return labelled_value(cpuinfo, name);
}

std::string cpu_model() {
  if (std::string model = cpu_field("model name"); !model.empty()) {
    return model;
  }
  utsname system{};
  ::uname(&system);
  return nameless_cpu(static_cast<const char*>(system.machine), cpu_field("CPU part"));
}

} // namespace

std::size_t usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

std::size_t online_cores() {
  return static_cast<std::size_t>(::sysconf(_SC_NPROCESSORS_ONLN));
}

std::size_t physical_cores() {
  return std::max<std::size_t>(1, usable_cores() /
                                    (setting("/sys/devices/system/cpu/smt/active") == "1" ? 2 : 1));
}

std::size_t other_running_threads() {
  // 0.08 0.03 0.01 2/145 8712, where 2 are running
  const std::string load = setting("/proc/loadavg");
  const auto words = split_words(load, " /");
  const std::size_t running = words.size() > 3 ? parse_number<std::size_t>(words[3]).value_or(0) : 0;
  return std::max<std::size_t>(running, 1) - 1;
}

bool has_default_scheduling() {
  return ::sched_getscheduler(0) == SCHED_OTHER;
}

int chosen_core() {
  static const int core = std::max(::sched_getcpu(), 0);
  return core;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string nameless_cpu(std::string_view architecture, std::string_view part) {
  return fmt::format("{} part {}", architecture, part);
}

std::string host_label() {
  return fmt::format("{}, {}", cpu_model(), count_of(online_cores(), "core"));
}

std::string cpu_identity() {
  return join(
    {cpu_model(), cpu_field("cpu family"), cpu_field("model"), cpu_field("flags"), cpu_field("Features")},
    "\n");
}

Strings cpu_features() {
  const std::string features = cpu_field("flags") + cpu_field("Features"); // x86, Arm
  const auto words = split_words(features);
  return {words.begin(), words.end()};
}

Strings noise_sources() {
  const fs::path cpus = "/sys/devices/system/cpu";
  Strings found;
  if (const auto governor = setting(cpus / "cpu0/cpufreq/scaling_governor");
      !governor.empty() && governor != "performance") {
    found.push_back(
      fmt::format("the CPU governor is '{}'; set it with `cpupower frequency-set -g performance`", governor));
  }
  if (setting(cpus / "intel_pstate/no_turbo") == "0" || setting(cpus / "cpufreq/boost") == "1") {
    found.emplace_back(
      "turbo boost is on, so the clock follows the temperature; turn it off for steady times");
  }
  if (setting(cpus / "smt/active") == "1") {
    found.emplace_back("cores run two threads each (SMT); give a device `cores` that are not siblings");
  }
  if (has(cpu_features(), "hypervisor")) {
    found.emplace_back(
      "this is a virtual machine, whose neighbours take turns on its cores; expect a few percent of noise");
  }
  if (double load = 0; ::getloadavg(&load, 1) == 1 && load > 0.5 * static_cast<double>(online_cores())) {
    found.push_back(fmt::format("the load average is {:.1f} on {}; stop other work", load,
                                count_of(online_cores(), "core")));
  }
  return found;
}

Duration host_busy_time() {
  // cpu user nice system idle iowait irq softirq steal ...
  const std::string stat = read_start("/proc/stat", 256).value_or("");
  const auto words = split_words(stat);
  std::int64_t ticks = 0;
  for (const std::size_t column : {1U, 2U, 3U, 6U, 7U, 8U}) {
    ticks += column < words.size() ? parse_number<std::int64_t>(words[column]).value_or(0) : 0;
  }
  return ticks * (Duration(1s) / ::sysconf(_SC_CLK_TCK));
}

bool can_isolate_network() {
  static const bool can = run_process({.argv = {"/bin/sh", "-c", ":"}, .private_network = true}).has_value();
  return can;
}

Result<int> free_loopback_port() {
  const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0) {
    return fail(ErrorKind::unavailable, "no loopback port is free");
  }
  return ntohs(address.sin_port);
}

bool is_online_core(int core) {
  return contains(read_file("/proc/stat").value_or(""), fmt::format("\ncpu{} ", core));
}

} // namespace paceline
