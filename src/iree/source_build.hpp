#pragma once

#include "base/progress.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cache/store.hpp"
#include "device/locks.hpp"

namespace paceline {

// Toolchains that the user's command builds from the commits of a git repository.

struct SourceBuild {
  fs::path repository;
  std::string command; // for the shell; it installs the tools into "{out}"
  Duration timeout{};
};

// From `good` to `bad`, both included, along first parents. The names are abbreviated.
Result<Strings> commits_between(const fs::path& repository, const std::string& good, const std::string& bad);

// Builds in a private clone, which is kept so that later builds are incremental. The user's repository is
// never modified.
Result<fs::path> build_commit(const SourceBuild& build, const std::string& commit, Store& cache, Locks& locks,
                              Progress& progress);

} // namespace paceline
