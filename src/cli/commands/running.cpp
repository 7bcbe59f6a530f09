#include "cli/commands/running.hpp"

#include "app/jobs/run.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"

namespace paceline {

Subcommand running_command(const std::shared_ptr<RunOptions>& options, OptionGroup measuring,
                           const OptionGroup& searching) {
  const auto name = std::make_shared<std::string>();
  measuring.options.push_back(fail_on_option(options->work, {"unchecked"}));
  const OptionGroup tracing{
    "Instrumenting",
    {
      trace_option(options->subject),
      {"--capture-tarball", "FILE", "Pack the full traces, as in traces.tar.gz; implies --trace full",
       set_text(options->work.capture_tarball), Repeat::once, Scope::delivery},
      {"--trace-cost", "", "Measure what profiling and tracing cost",
       set_true(options->work.settings.trace_cost), Repeat::once, Scope::method},
      sanitize_option(options->work),
    }};
  return {
    .groups = {subject_argument(*name),
               toolchain_options(options->toolchain),
               model_options(options->subject),
               flag_options(options->subject.flags),
               selection_options(options->subject),
               measuring,
               tracing,
               searching,
               {"History",
                {history_option(options->work.history),
                 {"--against-history", "", "Fail a case that is slower than its history allows",
                  set_true(options->against_history), Repeat::once, Scope::place},
                 {"--no-store", "", "Do not add this run to the history", set_true(options->no_store),
                  Repeat::once, Scope::delivery}}},
               slurm_options(options->work),
               resource_options(options->work),
               output_options(options->work)},
    .run = [options, name](Console& console) -> Result<ExitCode> {
      if (!options->work.capture_tarball.empty() && !options->subject.trace) {
        options->subject.trace = TraceLevel::full;
      }
      const Subject subject = TRY(load_subject(*name, options->subject, console));
      return present(TRY(run_subject(subject, *options, console)), options->work.output, console);
    },
    .given = &options->work.command_line,
  };
}

} // namespace paceline
