#include "device/remote.hpp"

#include "base/enum.hpp"
#include "device/local.hpp"
#include "device/ssh.hpp"

namespace paceline {

std::optional<RemoteTransport> remote_of(TransportKind kind) {
  switch (kind) {
  case TransportKind::local:
    break;
  case TransportKind::ssh:
    return RemoteTransport{kind, "ssh", check_ssh_address, ssh_destination, open_ssh_device};
  }
  return std::nullopt;
}

std::vector<RemoteTransport> remote_transports() {
  std::vector<RemoteTransport> all;
  while (const auto next = remote_of(static_cast<TransportKind>(all.size() + 1))) {
    all.push_back(*next);
  }
  return all;
}

std::unique_ptr<Device> open_device(const Transport& transport, const fs::path& shared_folder) {
  const auto remote = remote_of(transport.kind);
  return remote ? remote->open(transport) : open_local_device(transport, shared_folder);
}

} // namespace paceline
