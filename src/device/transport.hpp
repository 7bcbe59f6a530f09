#pragma once

#include "base/process/process.hpp"

namespace paceline {

// How the device's machine is reached. Each kind but the first has a row in remote.cpp.
enum class TransportKind : std::uint8_t { local, ssh };

// The way to a device.
struct Transport {
  TransportKind kind = TransportKind::local;
  Strings address; // of a remote machine; the format depends on `kind`
  Strings
    wrapper; // a command there that runs its arguments; "{dir}" stands for the folder that it must share
  Environment env;
  std::vector<int> cores;
  bool had_shared_folder = false; // "{dir}" has been replaced

  bool operator==(const Transport&) const = default;
};

// Whether the tools are plain children of ours: on this host, and behind no wrapper.
bool is_direct(const Transport& transport);
// Whether its wrapper sees only the folder "{dir}".
bool is_container(const Transport& transport);

// The transport to the device's machine without the wrapper, for commands that are not IREE's tools.
Transport past_wrapper(const Transport& transport);
// The transport as seen from the device's own machine, with "{dir}" replaced by `folder`.
Transport from_its_machine(const Transport& transport, const std::string& folder);

} // namespace paceline
