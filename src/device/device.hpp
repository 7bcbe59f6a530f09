#pragma once

#include "device/transport.hpp"

#include <memory>

namespace paceline {

// What a job says on stderr if its machine or container cannot give it the private network that it asks for.
inline constexpr std::string_view k_no_private_network = "paceline: no private network";

// A command for a device. Its paths are the device's: they come from put() and output_path().
struct Job {
  Strings argv;
  Environment env;
  ProcessLimits limits;
  fs::path folder;         // on the host, and where the outputs arrive
  Strings outputs;         // the names of files that the job may write
  std::optional<int> core; // pins the job to this core of the host, overriding the device's cores
  bool is_batch = false;   // see Command::is_batch
  bool private_network = false;
  bool is_cleanup = false; // it runs even after an interrupt
  std::size_t capture_limit = Command().capture_limit;
};

// Puts files on a device, runs commands there and brings files back. One object serves one thread.
class Device {
public:
  virtual ~Device() = default;

  // Makes a host file available, and returns its path on the device.
  virtual Result<std::string> put(const fs::path& file) = 0;
  // Where a job must write the output `name` for it to be brought back.
  virtual std::string output_path(std::string_view name) const = 0;

  virtual Result<ProcessResult> run(const Job& job) = 0;
  // A shell command that does what run() does.
  virtual std::string shell_command(const Job& job) const = 0;
};

// Tests use this to substitute a fake device.
using DeviceOpener = std::function<std::unique_ptr<Device>(const Transport&)>;

} // namespace paceline
