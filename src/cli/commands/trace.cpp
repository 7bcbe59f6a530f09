#include "cli/commands/commands.hpp"
#include "cli/options/subject_options.hpp"
#include "report/views/trace_report.hpp"
#include "trace/read_capture.hpp"

namespace paceline {
namespace {

struct TraceArguments {
  Strings files;
  ReadOptions read;
  std::vector<Tag> tags;
  TraceFormat format = TraceFormat::text;
};

Result<TraceView> view_of(const std::string& file, const TraceArguments& arguments, Console& console) {
  TraceView view{.name = file == "-" ? "standard input" : file,
                 .tags = arguments.tags,
                 .lists_zones = !arguments.read.zones.empty()};
  Capture& capture = view.capture = TRY(read_capture(file, arguments.read));
  const std::uint32_t skipped = arguments.read.skipped_iterations;
  if (skipped > 0 && skipped >= capture.iterations.size()) {
    return bad_input("{} has {}, so --skip-iterations {} leaves none", view.name,
                     count_of(capture.iterations.size(), "iteration"), skipped);
  }
  view.table = kernel_table(capture, skipping_first(skipped));
  if (view.lists_zones) {
    Strings names(capture.zones.size());
    std::ranges::transform(capture.zones, names.begin(), &Zone::name);
    std::erase_if(capture.zones, [](const Zone& zone) { return zone.events.empty(); });
    if (capture.zones.empty()) {
      const std::string hint = capture.format == CaptureFormat::ireeprof
                                 ? "; a native profile has only kernels"
                                 : suggest(arguments.read.zones.front(), names);
      return fail(ErrorKind::nothing_selected, "{} has no zone like {}{}", view.name,
                  join(arguments.read.zones, " or "),
                  hint.empty() && !names.empty() ? "; --zone '*' lists them all" : hint);
    }
  }
  const bool report_says_so =
    arguments.format == TraceFormat::text || arguments.format == TraceFormat::markdown;
  if (const auto gaps = describe_gaps(capture); gaps && !report_says_so) {
    console.warn(fmt::format("{} is incomplete: {}", view.name, *gaps));
  }
  return view;
}

Result<ExitCode> trace(const TraceArguments& arguments, Console& console) {
  if (arguments.files.empty() || arguments.files.size() > 2) {
    return bad_input("name one capture, or two to compare; - is standard input");
  }
  const TraceView first = TRY(view_of(arguments.files.front(), arguments, console));
  if (arguments.files.size() == 1) {
    TRY(console.print(render_trace(first, arguments.format, console.style())));
    return ExitCode::ok;
  }
  const TraceView second = TRY(view_of(arguments.files.back(), arguments, console));
  if (first.capture.format != second.capture.format) {
    console.warn("these captures were taken in different ways, which slow kernels differently");
  }
  TRY(console.print(render_trace_difference(first, second, arguments.format, console.style())));
  return ExitCode::ok;
}

} // namespace

Subcommand trace_command() {
  const auto arguments = std::make_shared<TraceArguments>();
  const auto parse_skipped = [](const std::string& text) -> Result<std::uint32_t> {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(TRY(parse_count(text)), k_no_iteration));
  };
  return {
    .name = "trace",
    .summary = "Show a capture's kernels as a table, or two captures as a difference",
    .examples = {"paceline trace run.tracy --skip-iterations 3",
                 "paceline trace before.ireeprof after.ireeprof",
                 "iree-benchmark-module ... 2>&1 | paceline trace - --zone 'kernel-*'"},
    .groups =
      {
        {"Arguments",
         {{"file", "FILE", "An .ireeprof or .tracy file, or a console log; - for standard input",
           add_text(arguments->files), Repeat::many}}},
        {"Options",
         {
           {"--zone", "GLOB", "List these zones with their self time, in place of the kernels",
            add_text(arguments->read.zones), Repeat::many},
           {"--kernel-zone", "GLOB", "Take these zones as the kernels, for a driver that marks its own",
            set_text(arguments->read.kernel_zone)},
           tag_option(arguments->tags),
           {"--skip-iterations", "N", "Leave out the first N calls, and all before them",
            set_parsed(arguments->read.skipped_iterations, parse_skipped)},
           {"--format", "F", "text, markdown, csv, json, or chrome for Perfetto",
            set_parsed(arguments->format, parse_choice<TraceFormat>)},
           {"--json", "", "The same as --format json", set_to(arguments->format, TraceFormat::json)},
         }},
      },
    .run = [arguments](Console& console) { return trace(*arguments, console); },
  };
}

} // namespace paceline
