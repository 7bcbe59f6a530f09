#include "record/merge.hpp"

#include "base/files.hpp"

#include <set>

namespace paceline {
namespace {

Result<Strings> missing_shards(const std::vector<Record>& records) {
  // Each device may have been split on its own.
  std::map<std::pair<std::string, std::uint64_t>, std::set<std::uint64_t>> splits;
  std::map<std::string, Strings> devices; // by selection
  for (const Record& record : records) {
    const auto& shard = record.shard;
    if (!shard) {
      continue;
    }
    if (!splits[{shard->selection, shard->count}].insert(shard->index).second) {
      return bad_input("shard {}/{} is there twice; name each record once", shard->index, shard->count);
    }
    devices[shard->selection] = shard->devices;
  }
  Strings missing;
  for (const auto& [split, present] : splits) {
    constexpr std::uint64_t k_most_shards = 65535;
    for (std::uint64_t index = 1; index <= std::min(split.second, k_most_shards); ++index) {
      if (!present.contains(index)) {
        const Strings& names = devices[split.first];
        missing.push_back(
          fmt::format("{}/{}{}{}", index, split.second, names.empty() ? "" : " of ", join(names, " and ")));
      }
    }
  }
  return missing;
}

Strings missing_devices(const std::vector<Record>& records, const Strings& chosen) {
  std::set<std::string> expected(chosen.begin(), chosen.end());
  std::set<std::string> present;
  for (const Record& record : records) {
    const ShardRecord shard = record.shard.value_or(ShardRecord());
    if (chosen.empty()) {
      expected.insert(shard.all_devices.begin(), shard.all_devices.end());
    }
    present.insert(shard.devices.begin(), shard.devices.end());
    for (const CaseResult& result : record.cases) {
      present.insert(result.id.substr(result.id.rfind('/') + 1));
    }
  }
  Strings missing;
  std::ranges::set_difference(expected, present, std::back_inserter(missing));
  return missing;
}

// The record's options that affect what is run or how it is checked.
Strings deciding_arguments(const Record& record) {
  Strings words = record.arguments;
  std::erase_if(words, [](std::string_view word) {
    const std::string_view name = word.substr(0, word.find('='));
    const Strings others{"--input", "--expected", "--reference", "--function",
                         "--ulps",  "--cosine",   "--metric",    "--threshold"};
    return !word.starts_with("--") || !(name.ends_with("flag") || name.ends_with("tol") || has(others, name));
  });
  return words;
}

std::optional<std::string> unlike_shards(const std::vector<Record>& records) {
  std::map<std::string, const Record*> firsts; // by split
  for (const Record& record : records) {
    if (!record.shard) {
      continue;
    }
    const Record& first = *firsts.try_emplace(record.shard->selection, &record).first->second;
    if (deciding_arguments(first) != deciding_arguments(record)) {
      const auto describe = [](const Record& one) {
        const Strings words = deciding_arguments(one);
        return fmt::format("shard {} ran with {}", one.shard.value_or(ShardRecord()).index,
                           words.empty() ? "none" : shorten(shell_line(words), 200));
      };
      return fmt::format("the shards had different options: {}, and {}", describe(first), describe(record));
    }
  }
  return std::nullopt;
}

Result<> merge_toolchain(std::optional<ToolchainRecord>& ours, const std::optional<ToolchainRecord>& theirs) {
  if (theirs && (!ours || ours->version.empty())) { // an empty shard has no toolchain
    ours = theirs;
  } else if (theirs && ours && !theirs->version.empty() && theirs->version != ours->version) {
    return bad_input("the records come from IREE {} and {}, so they are not parts of one run", ours->version,
                     theirs->version);
  }
  return {};
}

} // namespace

Result<Record> merge_records(std::vector<Record> records, const Strings& devices) {
  if (records.size() == 1 && !records.front().shard && devices.empty()) {
    return std::move(records.front());
  }
  const Strings missing = TRY(missing_shards(records));
  const Strings absent = missing_devices(records, devices);
  const Record& first = *std::ranges::min_element(
    records, {}, [](const Record& record) { return std::pair(record.cases.empty(), record.started); });
  Record merged{.command = first.command,
                .arguments = first.arguments,
                .ci_url = first.ci_url,
                .complete = missing.empty() && absent.empty(),
                .run_id = first.run_id,
                .started = first.started,
                .seed = first.seed,
                .revision = first.revision};
  if (const auto warning = unlike_shards(records)) {
    merged.warnings.push_back(*warning);
  }
  std::map<std::string, CaseResult> cases;
  for (Record& record : records) {
    if (record.command != merged.command) {
      return bad_input("a record of `{}` cannot be merged with one of `{}`", name_of(record.command),
                       name_of(merged.command));
    }
    if (!record.cases.empty() && record.revision.id != merged.revision.id) {
      return bad_input("the records are of the revisions {} and {}, so they are not parts of one run",
                       merged.revision.id, record.revision.id);
    }
    TRY(merge_toolchain(merged.toolchains.base, record.toolchains.base));
    TRY(merge_toolchain(merged.toolchains.head, record.toolchains.head));
    merged.complete = merged.complete && record.complete;
    merged.fail_on_inconclusive |= record.fail_on_inconclusive;
    merged.fail_on_unchecked |= record.fail_on_unchecked;
    std::ranges::copy_if(record.warnings, std::back_inserter(merged.warnings),
                         [&](const std::string& warning) { return !has(merged.warnings, warning); });
    for (CaseResult& result : record.cases) {
      if (const std::string id = result.id; !cases.try_emplace(id, std::move(result)).second) {
        return bad_input("the case {} is in two of the records; name the records of one run, each once", id);
      }
    }
  }
  for (auto& [id, result] : cases) {
    merged.cases.push_back(std::move(result));
  }
  if (!missing.empty()) {
    merged.warnings.push_back(fmt::format("missing: shard {}", shorten(join(missing, ", "), 200)));
  }
  if (!absent.empty()) {
    merged.warnings.push_back(fmt::format(
      "missing: every shard of the device {}; if that is intended, list the expected devices with --device",
      shorten(join(absent, ", "), 200)));
  }
  return merged;
}

CaseResult moved_below(CaseResult result, const std::string& folder) {
  const auto move = [&](std::optional<std::string>& name) {
    name = name ? std::optional(fs::path(fmt::format("{}/{}", folder, *name)).lexically_normal().string())
                : std::nullopt;
  };
  move(result.repro);
  if (result.failure() != nullptr) {
    move(result.failure()->log);
  }
  if (result.trace) {
    move(result.trace->file);
  }
  if (std::optional<Explanation>& explanation = result.explanation) {
    move(explanation->kernel_benchmark);
    if (explanation->fault) {
      move(explanation->fault->reproducer);
    }
  }
  if (result.comparison) {
    CaseComparison& comparison = *result.comparison;
    if (comparison.base) {
      comparison.base = std::make_shared<const CaseResult>(moved_below(*comparison.base, folder));
    }
  }
  return result;
}

} // namespace paceline
