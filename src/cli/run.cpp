#include "cli/run.hpp"

#include "cli/commands.hpp"
#include "workflows/revision.hpp"
#include "workflows/run.hpp"

namespace paceline {

Result<ExitCode> run_plan(const Plan& plan, const RunOptions& options, Store& cache, Console& console) {
  if (plan.cases.empty()) {
    console.error("no case is selected");
    return ExitCode::nothing_selected;
  }
  const Toolchain toolchain =
    TRY(find_toolchain(options.toolchain, plan.iree, needs_of(plan.cases), cache, console));
  const auto workspace = TRY(Workspace::open("run", options.work, cache, console));
  Record& record = workspace->record();
  record.toolchains["head"] = record_of(toolchain);
  record.revision = find_revision(options.work.revision, plan.folder, record.toolchains["head"].version);

  run_cases(workspace->context(), plan.cases, toolchain, count_gates(plan.cases),
            [&](std::size_t position, CaseResult result) { workspace->add(position, std::move(result)); });
  return workspace->finish(plan.cases.size());
}

Subcommand run_command() {
  struct Arguments : RunOptions {
    std::string name;
  };
  const auto arguments = std::make_shared<Arguments>();
  OptionGroup measuring = measuring_options(arguments->work);
  measuring.options.push_back(trace_option(arguments->subject));
  return {
    .name = "run",
    .summary = "Compile, verify and time models, and list their kernels",
    .examples = {"paceline run model.mlir",
                 "paceline run model.mlir --target O3 --reference O0 --device local-sync",
                 "paceline run suite.toml --iree 3.11.0 --json"},
    .groups =
      {
        {"Arguments",
         {{"subject", "SUBJECT", "A model or a suite (default: paceline.toml)", set_text(arguments->name)}}},
        toolchain_options(arguments->toolchain),
        model_options(arguments->subject),
        flag_options(arguments->subject.flags),
        selection_options(arguments->subject.selection),
        measuring,
        resource_options(arguments->work),
        output_options(arguments->work),
      },
    .run = [arguments](Console& console) -> Result<ExitCode> {
      const Plan plan = TRY(load_plan(arguments->name, arguments->subject, console));
      const auto cache = TRY(Store::open(cache_folder(arguments->work.cache_dir)));
      return run_plan(plan, *arguments, *cache, console);
    },
  };
}

} // namespace paceline
