#include "app/jobs/compare.hpp"

#include "cli/commands/commands.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"

namespace paceline {
namespace {

OptionGroup side_options(const std::string& name, SideOptions& side) {
  return scoped(
    Scope::subject,
    {fmt::format("For {} alone", name),
     {
       {"--" + name, "SPEC", "Its toolchain (default: --iree)", set_text(side.toolchain)},
       {fmt::format("--{}-flag", name), "F", "For its compiler", add_flag(side.flags.compile), Repeat::many},
       {fmt::format("--{}-run-flag", name), "F", "For its runtime tools", add_flag(side.flags.run),
        Repeat::many},
       {fmt::format("--{}-target", name), "NAME", "Its target", set_text(side.target)},
       {fmt::format("--{}-device", name), "NAME", "Its device", set_text(side.device)},
       {fmt::format("--{}-traced-runtime", name), "DIR", "Its runtime with tracing",
        set_text(side.traced_runtime)},
     }});
}

} // namespace

Subcommand compare_command() {
  const auto options = std::make_shared<CompareOptions>();
  RunOptions& shared = options->shared;
  const Setter add_metric = [&metrics = options->metrics](const std::string& text) -> Result<> {
    if (const Metric metric = TRY(parse_choice<Metric>(text)); !has(metrics, metric)) {
      metrics.push_back(metric);
    }
    return {};
  };

  OptionGroup comparing = comparing_options(shared.work);
  append(comparing.options, {{"--metric", "NAME",
                              "What can fail: " + replace_all(join(names_of<Metric>(), ", "), "latency,",
                                                              "latency (the default),"),
                              add_metric, Repeat::many},
                             fail_on_option(shared.work, {"slower", "inconclusive", "unchecked"}),
                             {"--always-measure", "", "Measure even if the two sides are identical",
                              set_true(options->always_measure)},
                             trace_option(shared.subject)});
  comparing.options.back().help =
    "off; kernels, to profile even a case whose time is the same; or full, to keep a .tracy file too";
  return {
    .name = "compare",
    .summary = "Tell whether head is slower than base or wrong, and which kernels did it",
    .examples = {"paceline compare model.mlir --base 3.7.0 --head 3.8.0",
                 "paceline compare suite.toml --base-target O0 --head-target O3",
                 "paceline compare old.mlir new.mlir", "paceline compare base.json head.json"},
    .groups = {{"Arguments",
                {{"subject", "SUBJECT",
                  "A suite, a bundle or a model; or two of them, or two records (default: paceline.toml)",
                  add_text(options->subjects), Repeat::many, Scope::subject}}},
               side_options("base", options->base),
               side_options("head", options->head),
               scoped(Scope::subject, comparing),
               explain_options(shared.explain),
               toolchain_options(shared.toolchain),
               model_options(shared.subject),
               flag_options(shared.subject.flags),
               selection_options(shared.subject),
               slurm_options(shared.work),
               resource_options(shared.work),
               output_options(shared.work)},
    .run = [options](Console& console) -> Result<ExitCode> {
      return present(TRY(compare_subjects(*options, console)), options->shared.work.output, console);
    },
    .given = &shared.work.command_line,
  };
}

} // namespace paceline
