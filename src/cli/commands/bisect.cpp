#include "app/jobs/bisect.hpp"

#include "cli/commands/commands.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"

namespace paceline {

Subcommand bisect_command() {
  const auto arguments = std::make_shared<BisectOptions>();
  RunOptions& shared = arguments->shared;
  const Setter add_link = [&links = shared.toolchain.find_links](const std::string& link) {
    links.push_back(is_url(link) ? link : "file://" + percent_encoded(absolute_path(link).string()));
    return Result<>();
  };
  OptionGroup comparing = comparing_options(shared.work);
  append(comparing.options, {{"--metric", "NAME", "What to measure if both ends work (default: latency)",
                              set_parsed(arguments->settings.metric, parse_choice<Metric>)},
                             trace_option(shared.subject)});
  return {
    .name = "bisect",
    .summary = "Find the first version of IREE that is slower, wrong or broken",
    .examples =
      {"paceline bisect model.mlir --good 3.5.0 --bad 3.11.0 --explain",
       "paceline bisect onnx_ops/onnx/node/generated/test_abs --good 3.0.0 --bad 3.14.0 --scan",
       "paceline bisect model.mlir --repo ../iree --good v3.7.0 --bad main --build './build-into.sh {out}'"},
    .groups =
      {subject_argument(arguments->subject),
       scoped(
         Scope::subject,
         {"Versions",
          {
            {"--good", "V", "The old end: a release, or a commit with --repo", set_text(arguments->good)},
            {"--bad", "V", "The new end", set_text(arguments->bad)},
            {"--scan", "", "Try every version, and show each change", set_true(arguments->settings.scan)},
            {"--find-links", "URL", "A page or a folder of wheels, whose nightlies are searched too",
             add_link, Repeat::many},
            {"--toolchain", "SPEC", "Search these folders or releases, oldest first",
             add_text(arguments->toolchains), Repeat::many},
            {"--repo", "DIR", "Search the commits of this git repository (default with --build: here)",
             set_text(arguments->repository)},
            {"--build", "COMMAND", "Runs in a clone at each commit, and installs the tools into {out}",
             set_text(arguments->build.command)},
            {"--build-timeout", "TIME", "For one build (default: 6h)",
             set_parsed(arguments->build.timeout, parse_positive_duration)},
            {"--config", "FILE", "A config of iree-test-suites, for its flags", set_text(arguments->config)},
          }}),
       scoped(Scope::subject, comparing), explain_options(arguments->settings.explain),
       only(toolchain_options(shared.toolchain), {"--compiler", "--runtime"}), model_options(shared.subject),
       flag_options(shared.subject.flags),
       only(selection_options(shared.subject), {"--preset", "--model", "--target", "--device", "--filter"}),
       resource_options(shared.work), output_options(shared.work)},
    .run = [arguments](Console& console) -> Result<ExitCode> {
      return present(TRY(bisect_subject(*arguments, console)), arguments->shared.work.output, console);
    },
    .given = &shared.work.command_line,
  };
}

} // namespace paceline
