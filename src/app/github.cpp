#include "app/github.hpp"

#include "base/fd.hpp"
#include "report/exports/summary.hpp"
#include "report/findings/urgency.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace paceline {
namespace {

void append_to_file_named_by(const char* variable, std::string_view text, Progress& progress) {
  if (const auto file = get_env(variable)) {
    if (const Fd fd(::open(file->c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
        !fd || !write_all(fd.get(), text)) {
      progress.warn(file_error("write", *file, errno).value().message);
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

std::string tell_github(const Record& record, ExitCode code, const fs::path& folder, Progress& progress) {
  if (get_env("GITHUB_ACTIONS") != "true") {
    return {};
  }
  std::string outputs =
    fmt::format("exit-code={}\nfindings={}\n", static_cast<int>(code), worst_first(record).count);
  if (!folder.empty() && !contains(folder.string(), "\n")) {
    outputs += fmt::format("folder={0}\nsummary={0}/summary.md\n", folder.string());
  }
  append_to_file_named_by("GITHUB_OUTPUT", outputs, progress);
  append_to_file_named_by("GITHUB_STEP_SUMMARY", render_summary(record), progress);
  return render_annotations(record);
}

} // namespace paceline
