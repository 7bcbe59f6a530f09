#pragma once

#include "base/text.hpp"

namespace paceline {

struct ListedDevice {
  std::string uri;
  std::string name;
  std::string driver_version;
};

// From the output of --dump_devices=DRIVER.
std::vector<ListedDevice> parse_device_dump(std::string_view text);

// The one that `uri` means: by its path, by its number, or the first.
std::optional<ListedDevice> device_meant_by(std::string_view uri, const std::vector<ListedDevice>& devices);

} // namespace paceline
