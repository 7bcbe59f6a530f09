#pragma once

#include "base/json/json.hpp"
#include "plan/suite.hpp"
#include "record/record.hpp"

namespace paceline {

inline constexpr const char* k_bundle_file = "bundle.json";
inline constexpr int k_bundle_format = 1;

// A movable folder of compiled cases. In its file, locations are relative to the folder.
struct Bundle {
  int format = k_bundle_format;
  std::string cpu; // a hash of the builder's CPU and its features
  std::vector<Preset> presets;
  std::vector<Case> cases; // their sources are modules
  Record built;            // what the compiler reported, failures included
};

// A bundle's files are named by their content, so that cases share them and damage shows.
std::string packed_name(const std::string& sha256, const fs::path& original);
Result<> check_packed(const fs::path& file, const std::string& sha256);

// The programs besides IREE's that running these cases would start.
Strings commands_in(const std::vector<Case>& cases);

Json case_to_json(const Case& spec);

// Fails if the text would be too large for read_bundle().
Result<std::string> bundle_to_text(const Bundle& bundle);
// Makes the locations absolute.
Result<Bundle> read_bundle(const fs::path& folder);

} // namespace paceline
