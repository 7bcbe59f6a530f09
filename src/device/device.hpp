#pragma once

#include "base/process/process.hpp"

#include <memory>

namespace paceline {

// The way to a device.
struct Transport {
  Strings wrapper; // a command that runs its arguments; "{dir}" stands for the folder that it must share
  Environment env;
  std::vector<int> cores;
  Strings ssh; // its options, and last the destination; empty for this host

  bool operator==(const Transport&) const = default;
};

// A command for a device. Its paths are the device's: they come from put() and output_path().
struct Job {
  Strings argv;
  Environment env;
  ProcessLimits limits;
  fs::path folder;         // on the host, and where the outputs arrive
  Strings outputs;         // the names of files that the job may write
  std::optional<int> core; // of this host, in place of the device's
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

// `shared_folder` is where files are gathered for a wrapper that cannot see the host's.
std::unique_ptr<Device> open_device(const Transport& transport, const fs::path& shared_folder);

} // namespace paceline
