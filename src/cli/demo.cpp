#include "base/hash.hpp"
#include "cli/commands.hpp"
#include "cli/run.hpp"
#include "cli/starter.hpp"

namespace paceline {
namespace {

// In the cache rather than a temporary folder, so that the recorded commands still run afterwards.
Result<fs::path> unpack_starter(Store& cache) {
  Hasher key;
  for (const EmbeddedFile& file : starter_files()) {
    key.field(file.name).field(file.content);
  }
  const auto unpack = [](const fs::path& folder) -> Result<Json> {
    for (const EmbeddedFile& file : starter_files()) {
      TRY(write_file(folder / file.name, file.content));
    }
    return Json();
  };
  return TRY(cache.find_or_make(Section::generated, key.finish(), unpack)).folder;
}

} // namespace

Subcommand demo_command() {
  const auto options = std::make_shared<RunOptions>();
  options->work.settings.budget = 2s;
  return {
    .name = "demo",
    .summary = "Run the starter suite that is built into the program",
    .examples = {"paceline demo", "paceline demo --model attention --iree 3.12.0"},
    .groups = {toolchain_options(options->toolchain), selection_options(options->subject),
               measuring_options(options->work), resource_options(options->work),
               output_options(options->work)},
    .run = [options](Console& console) -> Result<ExitCode> {
      const auto cache = TRY(Store::open(cache_folder(options->work.cache_dir)));
      Plan plan = TRY(load_plan(TRY(unpack_starter(*cache)).string(), options->subject, console));
      plan.folder.clear(); // the starter suite belongs to no repository
      return run_plan(plan, *options, *cache, console);
    },
  };
}

} // namespace paceline
