#include "cli/commands/commands.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"
#include "record/merge.hpp"
#include "record/record_json.hpp"

namespace paceline {
namespace {

struct ReportArguments {
  Strings paths;
  ReportFormat format = ReportFormat::text;
  std::string out;
  Strings devices;
};

Result<ExitCode> report(const ReportArguments& arguments, Console& console) {
  std::vector<Record> records;
  for (const std::string& path : arguments.paths.empty() ? Strings{k_latest_run} : arguments.paths) {
    records.push_back(TRY(read_record(path)));
    if (arguments.paths.size() > 1 || !arguments.out.empty()) { // logs and repro folders stay where they are
      const fs::path own = is_folder(path) ? absolute_path(path) : absolute_path(path).parent_path();
      for (CaseResult& result : records.back().cases) {
        result =
          moved_below(std::move(result), own.lexically_relative(absolute_path(arguments.out)).string());
      }
    }
    std::error_code ignored;
    if (fs::equivalent(is_folder(path) ? fs::path(path) : absolute_path(path).parent_path(), arguments.out,
                       ignored)) {
      return bad_input(
        "--out {} would replace a record that is being read, and its logs; choose another folder",
        arguments.out);
    }
  }
  const Record record = TRY(merge_records(std::move(records), arguments.devices));
  if (!arguments.out.empty()) {
    const auto out = TRY(OutputFolder::open(arguments.out, report_file_names()));
    TRY(write_report_files(*out, record));
    TRY(out->finish());
  }
  const fs::path folder = arguments.out.empty() ? fs::path() : absolute_path(arguments.out);
  const ExitCode code = TRY(present_record(record, folder, arguments.format, console));
  if (arguments.format != ReportFormat::text) {
    std::ranges::for_each(record.warnings, [&](const std::string& warning) { console.warn(warning); });
  }

  return code;
}

} // namespace

Subcommand report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  OptionGroup output{"Output", format_options(arguments->format)};
  output.options.push_back(
    {"--out", "DIR", "Also write the merged record and its reports there", set_text(arguments->out)});
  return {
    .name = "report",
    .summary = "Show records again; the shards of a run merge into one",
    .examples = {"paceline report", "paceline report shard-*/results.json --out merged"},
    .groups = {{"Arguments",
                {{"record", "RECORD", "results.json files, or their folders (default: paceline-out/latest)",
                  add_text(arguments->paths), Repeat::many},
                 {"--device", "NAME", "Expect the shards of only these devices (default: all of the suite's)",
                  add_text(arguments->devices), Repeat::many}}},
               output},
    .run = [arguments](Console& console) { return report(*arguments, console); },
  };
}

} // namespace paceline
