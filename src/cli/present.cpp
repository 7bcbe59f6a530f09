#include "cli/present.hpp"

#include "app/github.hpp"

#include <unistd.h>

namespace paceline {
namespace {

// A terminal gets the shorter name of the latest run. A log, which is read later, gets the lasting one.
std::string name_for(const fs::path& folder, const Console& console) {
  std::error_code ignored;
  const bool is_latest = fs::equivalent(folder, k_latest_run, ignored);
  return is_latest && console.style().width != 0 ? k_latest_run : display_path(folder);
}

} // namespace

Result<ExitCode> present_record(const Record& record, const fs::path& root, const fs::path& written,
                                Presentation output, Console& console) {
  const ExitCode code = exit_code_of(record);
  write_all(STDERR_FILENO, tell_github(record, code, written, console)); // stdout may be for a program
  TRY(
    console.print(render(record, output.format, {console.style(), output.detail, name_for(root, console)})));
  return code;
}

Result<ExitCode> present(const Conclusion& conclusion, Presentation output, Console& console) {
  if (conclusion.saved) { // said first, so that the answer comes last
    console.note("the full report is " + shell_quote(display_path(conclusion.folder / "report.html")));
  }
  console.end_progress();
  const ExitCode code =
    TRY(present_record(conclusion.record, conclusion.folder, conclusion.folder, output, console));
  if (!conclusion.saved) {
    console.error(conclusion.saved.error().message);
    return code == ExitCode::ok ? ExitCode::could_not_measure : code;
  }
  return code;
}

Result<ExitCode> present(LegacyConclusion conclusion, const std::string& file, Console& console) {
  for (const CaseResult& result : conclusion.cases) {
    if (const Failure* const failure = result.failure()) {
      std::string message = fmt::format("{}: {}", result.id, failure->message);
      if (failure->log && !conclusion.logs.empty()) {
        message += "\nthe tool's output is in " + shell_quote(display_path(conclusion.logs / *failure->log));
      }
      console.error(message);
    }
  }
  if (file.empty()) {
    TRY(console.print(conclusion.document.dump()));
  } else {
    TRY(make_folder(absolute_path(file).parent_path()));
    TRY(write_file(absolute_path(file), conclusion.document.dump()));
  }
  TRY(conclusion.packed);
  return exit_code_of(Record{.complete = true, .cases = std::move(conclusion.cases)});
}

} // namespace paceline
