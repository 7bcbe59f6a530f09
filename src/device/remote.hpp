#pragma once

#include "device/device.hpp"

namespace paceline {

// One way to reach another machine. Suites, bundles, locks and stages know of it only through this.
struct RemoteTransport {
  TransportKind kind;
  const char* key; // the key for the address, in a suite's device table and in a bundle
  // An error's message says what an address must be.
  Result<> (&check_address)(const Strings& address);
  // Returns the same name for all the addresses of one machine.
  std::string (&machine_name)(const Strings& address);
  std::unique_ptr<Device> (&open)(const Transport& transport);
};

// Nothing for this host.
std::optional<RemoteTransport> remote_of(TransportKind kind);
std::vector<RemoteTransport> remote_transports();

// `shared_folder` is where files are gathered for a container on this host.
std::unique_ptr<Device> open_device(const Transport& transport, const fs::path& shared_folder);

} // namespace paceline
