#include "device/ssh.hpp"

#include "device/container.hpp"
#include "device/indirect.hpp"
#include "device/local.hpp"
#include "device/ssh_connection.hpp"

#include <csignal>

namespace paceline {
namespace {

// Killing ssh leaves the remote command running. So the command has its deadline on the far side, and a
// watcher there ends its whole process group when our end of standard input closes.
constexpr std::string_view k_supervisor = R"(exec 3<&0
setsid timeout -s KILL {0} {1} </dev/null 3<&- & job=$!
{{ read -r _ <&3; kill -s KILL -- "-$job"; }} >/dev/null 2>&1 & watcher=$!
wait "$job" 2>/dev/null; code=$?
kill -s KILL -- "-$job" "$watcher" 2>/dev/null
exit "$code")";

class SshDevice : public Device {
public:
  explicit SshDevice(Transport transport)
    : m_transport(std::move(transport)), m_connection(SshConnection::to(m_transport.address)) {}

  Result<std::string> put(const fs::path& file) override {
    m_home = TRY(m_connection.home());
    return m_connection.put(file);
  }

  std::string output_path(std::string_view name) const override {
    return fmt::format("{}/{}{}", m_home, m_output_prefix, name);
  }

  Result<ProcessResult> run(const Job& job) override {
    m_home = TRY(m_connection.home());
    constexpr Duration k_patience = 30s; // for the connection itself
    const Command command{.limits = {job.limits.timeout + k_patience},
                          .holds_input = true,
                          .is_cleanup = job.is_cleanup,
                          .capture_limit = job.capture_limit};
    ProcessResult process = TRY(m_connection.run(fmt::format(k_supervisor, whole_seconds(job.limits.timeout),
                                                             remote_command(job, InnerLimits::enforced)),
                                                 command));
    take_shell_status(process);
    if (process.ending == Ending::signalled && process.code == SIGKILL &&
        process.wall >= job.limits.timeout) {
      process.ending = Ending::timed_out;
    }
    take_inner_ending(process);
    process.limits = job.limits;
    for (const std::string& name : job.outputs) {
      TRY(bring_back(name, job.folder / name));
    }
    return process;
  }

  std::string shell_command(const Job& job) const override {
    return fmt::format("ssh {} {}", shell_line(m_transport.address),
                       shell_quote(remote_command(job, InnerLimits::left_out)));
  }

private:
  // Seen from the remote machine, the device is a local one.
  std::string remote_command(const Job& job, InnerLimits inner_limits) const {
    return local_shell_command(from_its_machine(m_transport, m_home), job, inner_limits);
  }

  Result<> bring_back(const std::string& name, const fs::path& file) {
    const std::string script = fmt::format("cat {0} && {{ rm {0}; true; }}", shell_quote(output_path(name)));
    if (!TRY(m_connection.run(script, {.limits = {2h}}, ">" + shell_quote(file.string()))).succeeded()) {
      remove_tree(file); // the job did not write it
    }
    return {};
  }

  Transport m_transport;
  SshConnection& m_connection;
  std::string m_home;
  std::string m_output_prefix = "out-" + unique_name() + "-";
};

} // namespace

Result<> check_ssh_address(const Strings& address) {
  if (address.empty() || address.back().empty() || address.back().starts_with('-') ||
      contains(address.back(), " ")) {
    return bad_input(
      R"(must be "user@host", or a list that ends with that, as in ["-p", "2222", "user@host"])");
  }
  return {};
}

std::string ssh_destination(const Strings& address) {
  return address.back();
}

std::unique_ptr<Device> open_ssh_device(const Transport& transport) {
  return std::make_unique<SshDevice>(transport);
}

} // namespace paceline
