#pragma once

#include "stages/shared/env.hpp"

namespace paceline {

// The address of an http(s) URL or of hf://OWNER/REPO[@REVISION]/PATH.
Result<std::string> address_of(std::string_view location);

// The file at `location`, from the cache if it is there. `sha256` may be empty. Another `edition` is
// downloaded anew.
Result<fs::path> download(Env& env, const std::string& location, const std::string& sha256,
                          std::string_view edition = {});

// Says what to do if the hash of `file` is not `pinned`. `name` is the file's name for people.
Result<> check_sha256(Store& store, const fs::path& file, std::string_view name, const std::string& pinned);

} // namespace paceline
