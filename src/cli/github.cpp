#include "cli/github.hpp"

#include "base/fd.hpp"
#include "report/exports/summary.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace paceline {
namespace {

void append_to_file_named_by(const char* variable, std::string_view text, Console& console) {
  if (const auto file = get_env(variable)) {
    if (const Fd fd(::open(file->c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
        !fd || !write_all(fd.get(), text)) {
      console.warn(file_error("write", *file, errno).value().message);
    }
  }
}

} // namespace

std::string github_job_url() {
  const auto run = get_env("GITHUB_RUN_ID");
  return run
           ? fmt::format("{}/{}/actions/runs/{}", get_env("GITHUB_SERVER_URL").value_or("https://github.com"),
                         get_env("GITHUB_REPOSITORY").value_or(""), *run)
           : "";
}

void tell_github(const Record& record, ExitCode code, const fs::path& folder, Console& console) {
  if (get_env("GITHUB_ACTIONS") != "true") {
    return;
  }
  std::string outputs =
    fmt::format("exit-code={}\nfindings={}\n", static_cast<int>(code), worst_first(record).count);
  if (!folder.empty() && !contains(folder.string(), "\n")) {
    outputs += fmt::format("folder={0}\nsummary={0}/summary.md\n", folder.string());
  }
  append_to_file_named_by("GITHUB_OUTPUT", outputs, console);
  append_to_file_named_by("GITHUB_STEP_SUMMARY", render_summary(record), console);
  write_all(STDERR_FILENO, render_annotations(record)); // stdout may be for a program
}

} // namespace paceline
