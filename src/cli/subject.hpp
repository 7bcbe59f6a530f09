#pragma once

// From the command line to cases.

#include "cli/options/subject_options.hpp"
#include "record/bundle.hpp"

namespace paceline {

struct Plan {
  std::vector<Case> cases;
  fs::path folder;  // of the suite or the model
  std::string iree; // the toolchain that the suite asks for
  std::vector<Preset> presets;
  std::string history;
  std::optional<Record> built; // of a bundle
  std::optional<ShardRecord> shard;
  std::size_t gates = 1; // over all shards
};

inline constexpr const char* k_default_suite = "paceline.toml";

// A model with nothing but a name and a source.
Result<Model> model_named(const std::string& subject);

// `subject` is a suite file, a bundle, a model, or empty for paceline.toml. Only a shard may have no cases.
Result<Plan> load_plan(const std::string& subject, SubjectOptions options, Progress& progress);

struct ShardChoice {
  std::vector<bool> is_ours; // for each id
  std::optional<ShardRecord> record;
};

Result<ShardChoice> choose_shard(const Strings& ids, const SubjectOptions& options);

// Removes the items, each of which has an id(), that belong to other shards.
template <typename T>
Result<std::optional<ShardRecord>> keep_shard(std::vector<T>& items, const SubjectOptions& options) {
  Strings ids(items.size());
  std::ranges::transform(items, ids.begin(), &T::id);
  const ShardChoice choice = TRY(choose_shard(ids, options));
  std::erase_if(
    items, [&](const T& item) { return !choice.is_ours[static_cast<std::size_t>(&item - items.data())]; });
  return choice.record;
}

} // namespace paceline
