#pragma once

// Addresses on the Hugging Face hub, spelt as its own file system spells them.

#include "base/result.hpp"

#include <optional>

namespace paceline {

// hf://[datasets/ or spaces/]OWNER/NAME[@REVISION][/PATH]
struct HubAddress {
  std::string section; // empty for models
  std::string owner;
  std::string name;
  std::string revision = "main"; // this and the path are as in a URL
  std::string path;              // empty for the whole repository
};

bool is_on_hub(std::string_view location);
// Whether it is on the hub and names no file.
bool is_repository(std::string_view location);

Result<HubAddress> parse_hub_address(std::string_view location);
std::string to_string(const HubAddress& address);

// HF_ENDPOINT, or else the hub itself. It ends in no slash.
std::string hub_endpoint();
std::string url_of_file(const HubAddress& address);
// It gives the revision's commit and files, as JSON.
std::string url_of_listing(const HubAddress& address);

// HF_TOKEN, or else the one that the hub's own tools stored at login.
std::optional<std::string> hub_token();

} // namespace paceline
