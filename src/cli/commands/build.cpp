#include "workflows/build.hpp"

#include "base/hash.hpp"
#include "base/process/host.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/run.hpp"

namespace paceline {
namespace {

Result<ExitCode> build_bundle(const std::string& name, const RunOptions& options, Console& console) {
  if (options.work.out.empty()) {
    return bad_input("say where the bundle goes, as in --out bundle");
  }
  const Plan plan = TRY(load_plan(name, options.subject, console));
  if (plan.built) {
    return bad_input("{} is a bundle already; name a suite or a model", name);
  }
  const auto cache = TRY(open_cache(options.work.cache_dir, console));
  const Toolchain toolchain = TRY(find_toolchain(
    options.toolchain, plan.iree, {.compiler = needs_of(plan.cases).compiler}, *cache, console));
  const auto workspace =
    TRY(Workspace::open(RecordKind::build, options.work, locations_in(plan.cases), *cache, console));
  describe_run(workspace->record(), plan, toolchain, options.work);

  Bundle bundle{.cpu = hash_text(cpu_identity()),
                .presets = plan.presets,
                .cases = build_cases({starts_of(plan, toolchain)}, workspace->env(), workspace->sink())};
  const ExitCode code = TRY(workspace->finish(plan.cases.size()));
  // Written last and only when whole, since this file is what makes the folder a bundle.
  if (bundle.built = workspace->record(); bundle.built.complete) {
    TRY(workspace->env().out.write(k_bundle_file, bundle_to_json(bundle)));
  }
  return code;
}

} // namespace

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
    .run = [options, name](Console& console) { return build_bundle(*name, *options, console); },
  };
}

} // namespace paceline
