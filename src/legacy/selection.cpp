#include "legacy/selection.hpp"

#include "plan/suite.hpp"

#include <regex>

namespace paceline {
namespace {

// Not RE2, since patterns written for Python may look ahead, as in (?!cuda).
Result<> keep_matching(std::vector<LegacyRun>& runs, std::string_view option, const std::string& pattern,
                       std::string (*text_of)(const LegacyRun&)) {
  try {
    const std::regex regex(pattern);
    std::erase_if(runs, [&](const LegacyRun& run) {
      return !std::regex_search(text_of(run), regex, std::regex_constants::match_continuous);
    });
  } catch (const std::regex_error& error) {
    return bad_input("{}: '{}' is no regular expression: {}", option, pattern, error.what());
  }
  return {};
}

std::string model_with_tags(const LegacyRun& run) {
  const LegacyModule& module = run.module;
  return module.model_tags.empty() ? module.model_name
                                   : fmt::format("{}-{}", module.model_name, join(module.model_tags, ","));
}

} // namespace

Result<std::vector<LegacyRun>> select_runs(const std::vector<LegacyDevice>& devices,
                                           const LegacySelection& selection) {
  TRY(at("--target_device_name", check_known("device", selection.device, names_in(devices))));
  const LegacyDevice& device = *find_named(devices, selection.device);
  if (device.platform == "android") {
    return bad_input("{} is an Android device, and adb is not supported; only runs on this host are",
                     device.name);
  }
  if (selection.shard && std::ranges::count(device.shards, *selection.shard, &LegacyShard::index) == 0) {
    return bad_input("--shard_index: {} has {}, counted from 0", device.name,
                     count_of(device.shards.size(), "shard"));
  }
  std::vector<LegacyRun> runs;
  for (const LegacyShard& shard : device.shards) {
    if (selection.shard.value_or(shard.index) == shard.index) {
      append(runs, shard.runs);
    }
  }
  const std::size_t unfiltered = runs.size();
  TRY(keep_matching(runs, "--driver_filter_regex", selection.driver,
                    [](const LegacyRun& run) { return legacy_spelling(run.driver); }));
  TRY(keep_matching(runs, "--model_name_regex", selection.model, model_with_tags));
  TRY(keep_matching(runs, "--mode_regex", selection.mode,
                    [](const LegacyRun& run) { return join(run.tags, ","); }));
  if (runs.empty() && unfiltered > 0) {
    return fail(ErrorKind::nothing_selected,
                "the filters leave none of {}; they match at the start of a name",
                count_of(unfiltered, "benchmark"));
  }
  return runs;
}

bool build_config_allows(std::string_view build_config, const LegacyRun& run) {
  const auto settings = split_words(build_config);
  return has(settings, fmt::format("IREE_HAL_DRIVER_{}=ON", run.driver)) &&
         (run.loader == "NONE" || has(settings, fmt::format("IREE_HAL_EXECUTABLE_LOADER_{}=ON", run.loader)));
}

} // namespace paceline
