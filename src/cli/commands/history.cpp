#include "app/revision.hpp"
#include "app/subject.hpp"
#include "base/interrupt.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/work_options.hpp"
#include "cli/parser/reference.hpp"
#include "formats/stored_results.hpp"
#include "history/history_file.hpp"
#include "plan/file/suite_file.hpp"
#include "report/site/site.hpp"
#include "report/views/history_report.hpp"

namespace paceline {
namespace {

enum class StepsFormat : std::uint8_t { text, markdown, json };

constexpr auto enum_names(StepsFormat /*tag*/) {
  return std::array{"text", "markdown", "json"};
}

struct HistoryArguments {
  std::string file;
  Strings paths;
  std::string name;
  std::string reason;
  std::string revision;
  std::string machine;
  std::string out = "paceline-site";
  Strings filters;
  Strings branches;
  std::optional<Metric> metric;
  std::size_t window = k_default_window;
  StepsFormat format = StepsFormat::text;
};

Result<Database> open_named(const HistoryArguments& arguments, IfMissing if_missing) {
  const std::string file = arguments.file.empty() && is_file(k_default_suite)
                             ? TRY(read_suite(k_default_suite)).history
                             : arguments.file;
  return file.empty()
           ? bad_input("name the history with --history FILE, or with `history` in {}", k_default_suite)
           : open_history(file, if_missing);
}

// An output folder stands for its record, and any other folder for the JSON files in it.
std::vector<fs::path> files_in(const fs::path& path) {
  if (!is_folder(path) || is_file(path / k_record_file)) {
    return {path};
  }
  std::vector<fs::path> files;
  for (const fs::path& entry : list_folder(path)) {
    std::error_code ignored;
    if (!entry.filename().string().starts_with('.') &&
        (is_folder(entry) ? !fs::is_symlink(entry, ignored) : ending_of(entry) == ".json")) {
      append(files, files_in(entry));
    }
  }
  return files;
}

Result<std::vector<Record>> runs_in(const fs::path& file, const HistoryArguments& arguments,
                                    Console& console) {
  std::vector<Record> records = TRY(read_stored_runs(file));
  if (records.size() > 1 && !arguments.revision.empty()) {
    return bad_input("{} has revisions of its own, so --revision cannot apply", display_path(file));
  }
  if (std::erase_if(records, [](const Record& record) { return !record.complete || record.bisect; }) > 0) {
    console.warn(fmt::format("{} is left out: it is incomplete, or a bisection", display_path(file)));
  }
  for (Record& record : records) {
    if (!arguments.revision.empty()) {
      record.revision = find_revision(arguments.revision, ".", "");
    } else if (record.revision.id.empty()) {
      record.revision.id = record.started.empty() ? file.stem().string() : record.started;
    }
    for (CaseResult& result : record.cases) {
      result.machine = arguments.machine.empty() ? result.machine : arguments.machine;
    }
  }
  return records;
}

// A bad file costs only itself.
Result<ExitCode> add(const HistoryArguments& arguments, Console& console) {
  std::vector<fs::path> files;
  for (const std::string& path : arguments.paths.empty() ? Strings{k_latest_run} : arguments.paths) {
    append(files, files_in(path));
  }
  if (files.empty()) {
    return fail(ErrorKind::nothing_selected, "there is no .json file in {}", join(arguments.paths, ", "));
  }
  Database history = TRY(open_named(arguments, IfMissing::create));
  std::size_t seen = 0;
  std::size_t added = 0;
  ExitCode code = ExitCode::ok;
  for (const fs::path& file : files) {
    TRY(check_interrupt());
    if (const auto records = runs_in(file, arguments, console)) {
      seen += records->size();
      added += TRY(add_runs(history, *records));
    } else {
      console.error(records.error().message);
      code = exit_code_of(records.error());
    }
  }
  TRY(console.print(fmt::format(
    "added {} to {}{}\n", count_of(added, "run"), history.name(),
    seen > added ? fmt::format("; it had {} already, whose labels stay as they were", seen - added) : "")));
  return code;
}

Result<Timeline> timeline_of(const HistoryArguments& arguments, bool with_kernels, Console& console) {
  Database history = TRY(open_named(arguments, IfMissing::fail));
  Timeline timeline = TRY(read_timeline(
    history, {.filters = arguments.filters, .with_kernels = with_kernels, .branches = arguments.branches}));
  if (arguments.branches.empty() && !timeline.other_branches.empty()) {
    console.note(fmt::format("a series is of one branch, so these are left out: {}; choose with --branch",
                             shorten(printable(join(timeline.other_branches, ", ")), 200)));
  }
  if (timeline.cases.empty()) {
    return fail(ErrorKind::nothing_selected, "{} has no case{}", history.name(),
                arguments.filters.empty() ? " yet" : " that matches");
  }
  return timeline;
}

std::vector<HistoryStep> steps_in(const Timeline& timeline, const HistoryArguments& arguments) {
  return find_history_steps(timeline, arguments.window, spellings_in(Scope::method, program_command()));
}

Result<ExitCode> steps(const HistoryArguments& arguments, Console& console) {
  const Timeline timeline = TRY(timeline_of(arguments, false, console));
  std::vector<HistoryStep> found = steps_in(timeline, arguments);
  TRY(check_interrupt());
  std::erase_if(
    found, [&](const HistoryStep& step) { return arguments.metric.value_or(step.metric) != step.metric; });
  if (arguments.format == StepsFormat::text) {
    TRY(console.print(in_terminal_order(steps_report(timeline, found), Detail::everything)));
  } else {
    TRY(console.print(arguments.format == StepsFormat::json
                        ? render_steps_json(timeline, found)
                        : render_markdown(steps_report(timeline, found))));
  }
  return ExitCode::ok;
}

Result<ExitCode> site(const HistoryArguments& arguments, Console& console) {
  const Timeline timeline = TRY(timeline_of(arguments, true, console));
  const auto out = TRY(OutputFolder::open(arguments.out, site_file_names()));
  TRY(write_site(*out, timeline, steps_in(timeline, arguments)));
  TRY(out->finish());
  TRY(console.print(display_path(out->path() / "index.html") + "\n"));
  return ExitCode::ok;
}

Result<Database> open_to_annotate(const HistoryArguments& arguments) {
  if (arguments.name.empty() || trim(arguments.reason).empty()) {
    return bad_input("{}", arguments.name.empty() ? "name a revision" : "say why, with --reason");
  }
  return open_named(arguments, IfMissing::fail);
}

Result<ExitCode> accept(const HistoryArguments& arguments, Console& console) {
  Database history = TRY(open_to_annotate(arguments));
  const std::size_t count =
    TRY(accept_level(history, {arguments.name, arguments.reason, arguments.filters, arguments.metric}));
  TRY(console.print(fmt::format("accepted a new level for {}\n", count_of(count, "case"))));
  return ExitCode::ok;
}

Result<ExitCode> exclude(const HistoryArguments& arguments, Console& console) {
  Database history = TRY(open_to_annotate(arguments));
  TRY(console.print(fmt::format(
    "excluded {}\n", count_of(TRY(exclude_runs(history, arguments.name, arguments.reason)), "run"))));
  return ExitCode::ok;
}

Result<std::size_t> parse_window(const std::string& text) {
  constexpr std::size_t k_largest = 5000; // the cost grows with its square
  const std::size_t window = TRY(parse_positive_count(text));
  return window <= k_largest ? Result<std::size_t>(window) : bad_input("it can be at most {}", k_largest);
}

} // namespace

Subcommand history_command() {
  const auto arguments = std::make_shared<HistoryArguments>();
  const auto child = [&](const char* name, const char* summary, const char* example, auto run,
                         std::vector<Option> options) {
    options.push_back(history_option(arguments->file));
    return Subcommand{
      name, summary, {example}, {{"Options", std::move(options)}}, [arguments, run](Console& console) {
        return run(*arguments, console);
      }};
  };
  const Option filter{"--filter", "GLOB", "Only the cases whose id matches", add_text(arguments->filters),
                      Repeat::many};
  const Option branch{"--branch", "GLOB",
                      "Only the runs of this branch (default: main, master, or the one with most)",
                      add_text(arguments->branches), Repeat::many};
  const Option metric{"--metric", "NAME", "Only this metric",
                      set_parsed(arguments->metric, parse_choice<Metric>)};
  const Option window{"--window", "N", "Look for steps among this many recent points (default: 500)",
                      set_parsed(arguments->window, parse_window)};
  const Option reason{"--reason", "TEXT", "Why; it is kept", set_text(arguments->reason)};
  return {
    .name = "history",
    .summary = "Keep results over time, find steps in them, and make a dashboard",
    .examples = {"paceline run --history history.db", "paceline history steps --history history.db"},
    .children =
      {
        child("add", "Add records, Google Benchmark reports or iree-amd-aie histories",
              "paceline history add records/ --history history.db", add,
              {{"path", "PATH", "Files, or folders of them (default: paceline-out/latest)",
                add_text(arguments->paths), Repeat::many},
               {"--revision", "LABEL", "What was measured, in place of what the file says",
                set_text(arguments->revision)},
               {"--machine", "LABEL", "Where it was measured, likewise", set_text(arguments->machine)}}),
        child("steps", "List lasting changes, newest first",
              "paceline history steps --history history.db --json", steps,
              {filter,
               branch,
               metric,
               window,
               {"--format", "F", "text, markdown or json",
                set_parsed(arguments->format, parse_choice<StepsFormat>)},
               {"--json", "", "The same as --format json", set_to(arguments->format, StepsFormat::json)}}),
        child("site", "Write a static dashboard", "paceline history site --history history.db --out site",
              site,
              {{"--out", "DIR", "Where it goes (default: paceline-site)", set_text(arguments->out)},
               filter,
               branch,
               window}),
        child("accept", "Make the level from a revision on the one that counts",
              "paceline history accept 3.8.0 --filter 'mlp/*' --reason 'more exact now'", accept,
              {{"revision", "REVISION", "The first of the new level", set_text(arguments->name)},
               reason,
               filter,
               metric}),
        child("exclude", "Leave a bad run out of every series",
              "paceline history exclude 20261201-031500-9f3c2a --reason 'a backup ran'", exclude,
              {{"run", "RUN", "A run's id, or a revision for all of its runs", set_text(arguments->name)},
               reason}),
      },
  };
}

} // namespace paceline
