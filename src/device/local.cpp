#include "device/local.hpp"

#include "base/hash.hpp"
#include "device/indirect.hpp"

namespace paceline {
namespace {

Command command_for(const Transport& transport, const Job& job) {
  Command command{
    .argv = transport.wrapper,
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
  append(command.argv, job.argv);
  command.env.insert(transport.env.begin(), transport.env.end());
  return command;
}

// This host, directly or through a wrapper that sees its files, such as taskset or qemu.
class LocalDevice : public Device {
public:
  explicit LocalDevice(Transport transport) : m_transport(std::move(transport)) {}

  Result<std::string> put(const fs::path& file) override { return file.string(); }
  std::string output_path(std::string_view name) const override { return std::string(name); }
  Result<ProcessResult> run(const Job& job) override { return run_process(command_for(m_transport, job)); }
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
    auto finished = LocalDevice::run(with_inner_deadline(job));
    if (finished) {
      take_shell_status(*finished);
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

std::string local_shell_command(const Transport& transport, const Job& job) {
  const Command command = command_for(transport, job);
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
    append(words, {"unshare", "-Urn", "sh", "-c", R"(ip link set lo up && exec "$@")", "sh"});
  }
  append(words, command.argv);
  return shell_line(words);
}

} // namespace paceline
