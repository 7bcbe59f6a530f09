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
std::span<const EmbeddedFile> miscompiled_model();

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

// A real fault of IREE's. Its results go into a folder of this name.
struct Exhibit {
  std::string name;
  std::span<const EmbeddedFile> model;
  std::string arguments; // that give `options`
  CompareOptions options;
};

// IREE 3.8.0 turned data tiling off by default.
Exhibit regression() {
  const std::string flag = "--iree-llvmcpu-target-cpu=haswell";
  return {"regression",
          regression_model(),
          "--base=3.7.0 --head=3.8.0 --flag=" + flag,
          {.shared = {.subject = {.flags = {.compile = {flag}}}}, .base = {"3.7.0"}, .head = {"3.8.0"}}};
}

// A Relu with two readers is fused into the one that reads only a quarter of it.
Exhibit miscompile() {
  const std::string flag = "--iree-global-opt-use-im2col-for-convs";
  return {"miscompile",
          miscompiled_model(),
          "--iree=3.14.0 --explain --head-flag=" + flag,
          {.shared = {.toolchain = {.iree = "3.14.0"}, .explain = {.enabled = true}},
           .head = {.flags = {.compile = {flag}}}}};
}

Result<ExitCode> show(Exhibit exhibit, const WorkOptions& work, Store& cache, Console& console) {
  const std::string_view file = exhibit.model.front().name;
  TRY(console.print(Document{line_of(""), line_of(fmt::format("A real {}:", exhibit.name), Tone::strong),
                             ShellCommand{fmt::format("paceline compare {} {}", file, exhibit.arguments)},
                             line_of("")}));
  CompareOptions& options = exhibit.options;
  options.subjects = {(TRY(unpack(exhibit.model, cache)) / file).string()};
  options.shared.work = work;
  options.shared.work.command_line = {{options.subjects.front(), Scope::subject}};
  for (const std::string_view word : split_words(exhibit.arguments, " ")) {
    options.shared.work.command_line.push_back({std::string(word), Scope::subject});
  }
  options.shared.work.out = work.out.empty() ? "" : (fs::path(work.out) / exhibit.name).string();
  options.shared.work.revision =
    options.head.toolchain.empty() ? options.shared.toolchain.iree : options.head.toolchain;
  const ExitCode code = TRY(present(TRY(compare_subjects(options, console)), work.output, console));
  return code == ExitCode::finding ? ExitCode::ok : code; // finding it is the point
}

Result<ExitCode> demo(const RunOptions& options, Console& console) {
  const auto cache = TRY(open_cache(options.work.cache_dir, console));
  Subject subject =
    TRY(load_subject(TRY(unpack(starter_files(), *cache)).string(), options.subject, console));
  subject.plan.folder.clear(); // the starter suite belongs to no repository
  ExitCode code = TRY(present(TRY(run_subject(subject, options, console)), options.work.output, console));
  // Any other format is one record for a program to read.
  const auto goes_on = [&] {
    return code == ExitCode::ok && options.work.output.format == ReportFormat::text &&
           interrupt_signal() == 0;
  };
  if (goes_on() && !contains(cpu_identity(), "avx2")) {
    console.note("the demo's regression needs a CPU with AVX2, so it is left out");
  } else if (goes_on()) {
    code = TRY(show(regression(), options.work, *cache, console));
  }
  return goes_on() ? show(miscompile(), options.work, *cache, console) : code;
}

} // namespace

Subcommand demo_command() {
  const auto options = std::make_shared<RunOptions>();
  options->work.settings.budget = 2s;
  return {
    .name = "demo",
    .summary = "Run the built-in starter suite, and find a real regression and a real miscompile of IREE",
    .examples = {"paceline demo", "paceline demo --model attention --iree 3.12.0"},
    .groups = {toolchain_options(options->toolchain), selection_options(options->subject),
               measuring_options(options->work), resource_options(options->work),
               output_options(options->work)},
    .run = [options](Console& console) { return demo(*options, console); },
    .given = &options->work.command_line,
  };
}

} // namespace paceline
