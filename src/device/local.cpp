#include "device/local.hpp"

#include "base/hash.hpp"
#include "device/container.hpp"
#include "device/indirect.hpp"

namespace paceline {
namespace {

// Runs the program in a new network namespace, and refuses to run it if none can be created.
constexpr std::string_view k_isolate = R"(unshare -Urn ip link set lo up || {{ echo "{}" >&2; exit 99; }}; )"
                                       R"(exec unshare -Urn sh -c 'ip link set lo up && exec "$@"' sh "$@")";
// A container can seldom create a namespace, and needs none if it has no network routes.
constexpr std::string_view k_unless_isolated = R"sh([ "$(wc -l </proc/net/route)" -le 1 ] && exec "$@"; )sh";

enum class Site : std::uint8_t { machine, container };

// The command's argv, prefixed with programs such as env and taskset that apply what the keeper normally
// would.
Strings spelt_out(const Command& command, Site site) {
  Strings words;
  if (!command.env.empty()) {
    words.emplace_back("env");
  }
  for (const auto& [name, value] : command.env) {
    words.push_back(fmt::format("{}={}", name, value));
  }
  if (!command.cores.empty()) {
    append(words, {"taskset", "-c", join_numbers(command.cores, ",")});
  }
  if (command.is_batch) {
    append(words, {"chrt", "-b", "0"});
  }
  if (command.private_network) {
    const std::string script = fmt::format(k_isolate, k_no_private_network);
    append(words,
           {"sh", "-c", site == Site::container ? std::string(k_unless_isolated) + script : script, "sh"});
  }
  append(words, command.argv);
  return words;
}

Command command_for(const Transport& transport, const Job& job, InnerLimits inner_limits) {
  Command command{
    .argv = job.argv,
    .folder = job.folder,
    .env = job.env,
    .hidden_env_prefix = "BENCHMARK_", // Google Benchmark reads its options from these too
    .limits = job.limits,
    .cores = job.core ? std::vector{*job.core} : transport.cores,
    .is_batch = job.is_batch,
    .private_network = job.private_network,
    .is_cleanup = job.is_cleanup,
    .capture_limit = job.capture_limit,
  };
  command.env.insert(transport.env.begin(), transport.env.end());
  // A container's client is not the tool's parent, and may fail in a network namespace, so the settings are
  // applied inside the container.
  if (is_container(transport)) {
    for (const char* of_the_host : {"PATH", "HOME"}) {
      command.env.erase(of_the_host);
    }
    command.argv = spelt_out(command, Site::container);
    if (inner_limits == InnerLimits::enforced) {
      command.argv = with_inner_limits(std::move(command.argv), job.limits);
    }
    command.env = transport.env;
    command.cores.clear();
    command.is_batch = command.private_network = false;
  }
  command.argv.insert(command.argv.begin(), transport.wrapper.begin(), transport.wrapper.end());
  return command;
}

// This host, directly or through a wrapper that sees its files, such as taskset or qemu.
class LocalDevice : public Device {
public:
  explicit LocalDevice(Transport transport) : m_transport(std::move(transport)) {}

  Result<std::string> put(const fs::path& file) override { return file.string(); }
  std::string output_path(std::string_view name) const override { return std::string(name); }
  Result<ProcessResult> run(const Job& job) override {
    return run_process(command_for(m_transport, job, InnerLimits::enforced));
  }
  std::string shell_command(const Job& job) const override { return local_shell_command(m_transport, job); }

private:
  Transport m_transport;
};

// A container that sees just one folder of the host, under the same path.
class MountedDevice : public LocalDevice {
public:
  MountedDevice(Transport transport, fs::path folder)
    : LocalDevice(std::move(transport)), m_folder(std::move(folder)) {}

  // The copy stays, so that recorded commands still run and the next run need not copy again.
  Result<std::string> put(const fs::path& file) override {
    const fs::path copy = m_folder / hash_text(TRY(identity_of(file)).text).substr(0, 16) / file.filename();
    if (!is_file(copy)) {
      TRY(make_folder(copy.parent_path()));
      const fs::path draft = draft_beside(m_folder / "copy");
      TRY(copy_one_file(file, draft));
      TRY(move_file(draft, copy));
    }
    return copy.string();
  }

  std::string output_path(std::string_view name) const override {
    return fmt::format("{}-{}", m_output_prefix.string(), name);
  }

  Result<ProcessResult> run(const Job& job) override {
    auto finished = LocalDevice::run(job);
    if (finished) {
      take_shell_status(*finished);
      take_inner_ending(*finished);
    }
    for (const std::string& name : job.outputs) {
      if (is_file(output_path(name))) {
        TRY(move_file(output_path(name), job.folder / name));
      }
    }
    return finished;
  }

private:
  fs::path m_folder;
  fs::path m_output_prefix = draft_beside(m_folder / "output");
};

} // namespace

std::unique_ptr<Device> open_local_device(const Transport& transport, const fs::path& shared_folder) {
  if (is_container(transport)) {
    return std::make_unique<MountedDevice>(from_its_machine(transport, shared_folder.string()),
                                           shared_folder);
  }
  return std::make_unique<LocalDevice>(transport);
}

std::string local_shell_command(const Transport& transport, const Job& job, InnerLimits inner_limits) {
  return shell_line(spelt_out(command_for(transport, job, inner_limits), Site::machine));
}

} // namespace paceline
