#include "app/jobs/compare.hpp"
#include "app/jobs/run.hpp"
#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"
#include "cli/starter.hpp"

namespace paceline {

std::span<const EmbeddedFile> regression_model();

namespace {

// In the cache rather than a temporary folder, so that the recorded commands still run afterwards.
Result<fs::path> unpack(std::span<const EmbeddedFile> files, Store& cache) {
  Hasher key;
  for (const EmbeddedFile& file : files) {
    key.field(file.name).field(file.content);
  }
  const auto write_files = [&](const fs::path& folder) -> Result<Json> {
    for (const EmbeddedFile& file : files) {
      TRY(write_file(folder / file.name, file.content));
    }
    return Json();
  };
  return TRY(cache.find_or_make(Section::generated, key.finish(), write_files)).folder;
}

// IREE 3.8.0 turned data tiling off by default.
Result<ExitCode> show_regression(WorkOptions work, Store& cache, Console& console) {
  if (!contains(cpu_identity(), "avx2")) {
    console.note("the demo's regression needs a CPU with AVX2, so it is left out");
    return ExitCode::ok;
  }
  const std::string flag = "--iree-llvmcpu-target-cpu=haswell";
  TRY(console.print(
    Document{line_of(""), line_of("A real regression:", Tone::strong),
             line_of(fmt::format("paceline compare matmul.mlir --base 3.7.0 --head 3.8.0 --flag={}", flag)),
             line_of("")}));
  work.out = work.out.empty() ? "" : (fs::path(work.out) / "regression").string();
  work.revision = "3.8.0";
  const CompareOptions options{
    .subjects = {(TRY(unpack(regression_model(), cache)) / regression_model().front().name).string()},
    .shared = {.subject = {.flags = {.compile = {flag}}}, .work = std::move(work)},
    .base = {"3.7.0"},
    .head = {"3.8.0"}};
  const ExitCode code = TRY(present(TRY(compare_subjects(options, console)), ReportFormat::text, console));
  return code == ExitCode::finding ? ExitCode::ok : code; // finding it is the point
}

Result<ExitCode> demo(const RunOptions& options, Console& console) {
  const auto cache = TRY(open_cache(options.work.cache_dir, console));
  Subject subject =
    TRY(load_subject(TRY(unpack(starter_files(), *cache)).string(), options.subject, console));
  subject.plan.folder.clear(); // the starter suite belongs to no repository
  const ExitCode code =
    TRY(present(TRY(run_subject(subject, options, console)), options.work.format, console));
  // Any other format is one record for a program to read.
  const bool goes_on =
    code == ExitCode::ok && options.work.format == ReportFormat::text && interrupt_signal() == 0;
  if (!goes_on) {
    return code;
  }
  return show_regression(options.work, *cache, console);
}

} // namespace

Subcommand demo_command() {
  const auto options = std::make_shared<RunOptions>();
  options->work.settings.budget = 2s;
  return {
    .name = "demo",
    .summary = "Run the built-in starter suite, and find a real regression of IREE",
    .examples = {"paceline demo", "paceline demo --model attention --iree 3.12.0"},
    .groups = {toolchain_options(options->toolchain), selection_options(options->subject),
               measuring_options(options->work), resource_options(options->work),
               output_options(options->work)},
    .run = [options](Console& console) { return demo(*options, console); },
    .given = &options->work.command_line,
  };
}

} // namespace paceline
