#include "cli/commands/commands.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"
#include "record/merge.hpp"
#include "record/record_json.hpp"

namespace paceline {
namespace {

struct ReportArguments {
  Strings paths;
  Presentation output;
  std::string out;
  Strings devices;
};

Result<ExitCode> report(const ReportArguments& arguments, Console& console) {
  std::vector<Record> records;
  fs::path root = absolute_path(arguments.out); // that the paths in the merged record start from
  for (const std::string& path : arguments.paths.empty() ? Strings{k_latest_run} : arguments.paths) {
    records.push_back(TRY(read_record(path)));
    const fs::path own = is_folder(path) ? absolute_path(path) : absolute_path(path).parent_path();
    if (arguments.paths.size() <= 1 && arguments.out.empty()) {
      root = own;
    } else { // logs and repro folders stay where they are
      for (CaseResult& result : records.back().cases) {
        result = moved_below(std::move(result), own.lexically_relative(root).string());
      }
    }
    std::error_code ignored;
    if (fs::equivalent(own, arguments.out, ignored)) {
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
  const ExitCode code =
    TRY(present_record(record, root, arguments.out.empty() ? fs::path() : root, arguments.output, console));
  if (arguments.output.format != ReportFormat::text) {
    std::ranges::for_each(record.warnings, [&](const std::string& warning) { console.warn(warning); });
  }
  return code;
}

} // namespace

Subcommand report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  OptionGroup output{"Output", format_options(arguments->output)};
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
