#include "cache/upkeep.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/toolchain_options.hpp"

namespace paceline {
namespace {

Table usage_table(const std::vector<StoredEntry>& entries) {
  struct Usage {
    std::size_t count = 0;
    std::uint64_t bytes = 0;
  };
  std::map<Section, Usage> sections;
  Usage total;
  for (const StoredEntry& entry : entries) {
    for (Usage* usage : {&sections[entry.section], &total}) {
      ++usage->count;
      usage->bytes += entry.bytes;
    }
  }
  Table table{{{"kind"}, {"entries", Align::right}, {"size", Align::right}}};
  for (const auto& [section, usage] : sections) {
    table.rows.push_back(
      {{std::string(name_of(section))}, {std::to_string(usage.count)}, {format_size(usage.bytes)}});
  }
  table.rows.push_back({{"total", Tone::strong}, {std::to_string(total.count)}, {format_size(total.bytes)}});
  return table;
}

Subcommand stats_command() {
  const auto folder = std::make_shared<std::string>();
  return {
    .name = "stats",
    .summary = "Show what the cache holds",
    .examples = {"paceline cache stats"},
    .groups = {{"Options", {cache_option(*folder)}}},
    .run = [folder](Console& console) -> Result<ExitCode> {
      const fs::path root = cache_folder(*folder);
      TRY(console.print(Document{Heading{root.string()}, usage_table(list_entries(root))}));
      return ExitCode::ok;
    },
  };
}

Subcommand prune_command() {
  struct Arguments {
    std::string folder;
    PrunePolicy policy;
    bool all = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {
    .name = "prune",
    .summary = "Remove entries; with no option, those not used for 30 days",
    .examples = {"paceline cache prune --max-size 5GB"},
    .groups = {{"Options",
                {
                  {"--older-than", "TIME", "Remove what has not been used for this long, such as 7d",
                   set_parsed(arguments->policy.unused_for, parse_duration)},
                  {"--max-size", "SIZE", "Remove the least recently used until the rest fits",
                   set_parsed(arguments->policy.max_bytes, parse_size)},
                  {"--all", "", "Remove everything, toolchains too", set_true(arguments->all)},
                  cache_option(arguments->folder),
                }}},
    .run = [arguments](Console& console) -> Result<ExitCode> {
      PrunePolicy policy = arguments->policy;
      if (arguments->all) {
        policy.unused_for = Duration::min();
      } else if (!policy.unused_for && !policy.max_bytes) {
        policy.unused_for = std::chrono::days(30);
      }
      const auto removed = TRY(prune(cache_folder(arguments->folder), policy, console));
      TRY(console.print(removed.empty() ? Document{line_of("Nothing to remove.")}
                                        : Document{Heading{"Removed"}, usage_table(removed)}));
      return ExitCode::ok;
    },
  };
}

} // namespace

Subcommand cache_command() {
  return {.name = "cache",
          .summary = "Look at the cache, or shrink it",
          .examples = {"paceline cache stats"},
          .children = {stats_command(), prune_command()}};
}

} // namespace paceline
