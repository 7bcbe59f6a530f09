#include "app/jobs/run.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"

namespace paceline {

Subcommand build_command() {
  const auto options = std::make_shared<RunOptions>();
  const auto name = std::make_shared<std::string>();
  return {
    .name = "build",
    .summary = "Compile into a bundle, which runs elsewhere without a compiler",
    .examples = {"paceline build suite.toml --out bundle", "paceline run bundle"},
    .groups = {subject_argument(*name), toolchain_options(options->toolchain),
               model_options(options->subject), flag_options(options->subject.flags),
               selection_options(options->subject), resource_options(options->work),
               output_options(options->work)},
    .run = [options, name](Console& console) -> Result<ExitCode> {
      return present(TRY(build_bundle(*name, *options, console)), options->work.output, console);
    },
    .given = &options->work.command_line,
  };
}

} // namespace paceline
