#pragma once

#include "base/progress.hpp"
#include "base/units.hpp"
#include "cache/store.hpp"

namespace paceline {

// The address of an http(s) URL, of a file on the hub, or of the listing of a repository there.
Result<std::string> address_of(std::string_view location);
// The location of the file `name` in the same folder as `url`.
std::string location_beside(std::string_view url, std::string_view name);

// The file at `location`, from the cache if it is there. `sha256` may be empty. `edition` is part of the
// cache key, so changing it forces a new download.
Result<fs::path> download(Store& cache, Progress& progress, const std::string& location,
                          const std::string& sha256 = {}, std::string_view edition = {});

// How long the last of these HTTP responses asks a client to wait, in Retry-After or in RateLimit.
std::optional<Duration> wait_asked_in(std::string_view headers);

// Fails, with advice, if the hash of `file` is not `pinned`. `name` is what the message calls the file.
Result<> check_sha256(Store& store, const fs::path& file, std::string_view name, const std::string& pinned);

} // namespace paceline
