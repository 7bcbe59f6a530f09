#pragma once

#include "base/process/process.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "cache/store.hpp"

namespace paceline {

enum class Package : std::uint8_t { compiler, runtime };

constexpr auto enum_names(Package /*tag*/) {
  return std::array{"compiler", "runtime"};
}

std::string package_name(Package package);

// "3.14.0", or a nightly such as "3.15.0rc20261201".
bool is_release(std::string_view spec);
// "; did you mean '3.8.0'?" for 3.8 or v3.8.0, and else nothing.
std::string suggest_release(std::string_view spec);
// A number that grows with each release. A release comes after its candidates.
std::int64_t release_order(std::string_view version);

struct WheelSource {
  Strings find_links;       // pages of wheels besides pip's index, as URLs
  std::string foreign_arch; // empty for this host's
};

// For every pip that paceline runs.
Environment pip_environment(const Strings& find_links);

// The folder that holds the wheel's content. pip is run only the first time.
Result<fs::path> install_release(Package package, const std::string& version, Store& cache,
                                 Progress& progress, const WheelSource& source = {});

struct ReleaseList {
  Strings versions;     // oldest first
  bool is_whole = true; // false if pip did not reach its index
};

// The compiler releases that pip offers or that are installed. Nightlies are included only with `find_links`.
Result<ReleaseList> available_releases(const Strings& find_links, Store& cache);

// The releases that have a compiler wheel for this interpreter. Empty if its pip cannot list them.
Strings releases_for_python(const std::string& python, const Strings& find_links);

// Guesses the releases between two versions from their numbers, such as 3.6.0 between 3.5.0 and 3.7.1.
Strings releases_implied_by(std::string_view first, std::string_view last);

bool is_installed(Package package, std::string_view version, Store& cache);

struct InstalledRelease {
  std::string version;
  std::vector<Package> packages;
};

// Oldest first.
std::vector<InstalledRelease> installed_releases(Store& cache);

} // namespace paceline
