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

Json case_to_json(const Case& spec);

std::string bundle_to_json(const Bundle& bundle);
// Makes the locations absolute.
Result<Bundle> read_bundle(const fs::path& folder);

} // namespace paceline
