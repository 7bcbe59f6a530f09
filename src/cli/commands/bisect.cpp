#include "workflows/bisect.hpp"

#include "app/revision.hpp"
#include "base/interrupt.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/compare.hpp"
#include "formats/conformance_case.hpp"
#include "formats/conformance_config.hpp"
#include "iree/flags/flag_files.hpp"
#include "iree/releases.hpp"
#include "iree/source_build.hpp"
#include "report/views/case_parts.hpp"

namespace paceline {
namespace {

struct BisectArguments {
  std::string subject;
  RunOptions shared;
  std::string good;
  std::string bad;
  Strings find_links;
  Strings toolchains;
  std::string repository;
  SourceBuild build{.timeout = 6h};
  std::string config;
  BisectSettings settings;
};

Result<Strings> releases_between(const BisectArguments& arguments, Store& cache) {
  if (!is_release(arguments.good) || !is_release(arguments.bad)) {
    return bad_input(
      "--good and --bad must be releases such as 3.7.0; for folders use --toolchain, and for commits --repo");
  }
  Strings links;
  for (const std::string& link : arguments.find_links) {
    links.push_back(is_url(link) ? link : "file://" + replace_all(absolute_path(link).string(), " ", "%20"));
  }
  if (!links.empty()) {
    ::setenv("PIP_FIND_LINKS",
             fmt::format("{} {}", join(links, " "), get_env("PIP_FIND_LINKS").value_or("")).c_str(), 1);
  }
  Strings versions{arguments.good};
  for (const std::string& version : TRY(available_releases(!links.empty(), cache))) {
    if (release_order(version) > release_order(arguments.good) &&
        release_order(version) < release_order(arguments.bad)) {
      versions.push_back(version);
    }
  }
  versions.push_back(arguments.bad);
  return release_order(arguments.good) < release_order(arguments.bad)
           ? Result<Strings>(versions)
           : bad_input("--good must be older than --bad; --scan also shows when something was mended");
}

Result<Strings> listed_between(const BisectArguments& arguments) {
  const Strings& all = arguments.toolchains;
  const auto first = arguments.good.empty() ? all.begin() : std::ranges::find(all, arguments.good);
  const auto last = arguments.bad.empty() ? all.end() - 1 : std::ranges::find(all, arguments.bad);
  if (last == all.end() || first >= last || std::set(all.begin(), all.end()).size() < all.size()) {
    return bad_input("name at least two toolchains, each once and oldest first; --good and --bad, if given, "
                     "must be among them");
  }
  return Strings(first, last + 1);
}

Result<Strings> versions_of(const BisectArguments& arguments, Store& cache) {
  const bool builds = !arguments.repository.empty() || !arguments.build.command.empty();
  if (!arguments.toolchains.empty()) {
    return builds ? bad_input("--toolchain and --repo both say what to search; keep one")
                  : listed_between(arguments);
  }
  if (arguments.good.empty() || arguments.bad.empty()) {
    return bad_input("name both ends, as in --good 3.5.0 --bad 3.11.0");
  }
  if (builds && !contains(arguments.build.command, "{out}")) {
    return bad_input("searching commits needs a --build command that installs IREE's tools into {{out}}/bin");
  }
  return builds ? commits_between(arguments.build.repository, arguments.good, arguments.bad)
                : releases_between(arguments, cache);
}

Result<Case> case_of(BisectArguments& arguments, Console& console) {
  SubjectOptions& options = arguments.shared.subject;
  if (!arguments.config.empty()) {
    const ConformanceConfig config = TRY(read_conformance_config(arguments.config));
    Flags flags{TRY(resolve_flags(config.compile_flags, arguments.subject)),
                TRY(resolve_flags(config.run_flags, arguments.subject))};
    if (const auto driver = flags.run.take("device"); driver && options.selection.devices.empty()) {
      options.selection.devices = {*driver};
      options.selection.targets = {"cpu"}; // whose flags give way to the config's target device
    }
    options.flags = merge_flags(flags, options.flags);
  }
  const Plan plan = TRY(load_plan(arguments.subject, options, console));
  Strings ids(plan.cases.size());
  std::ranges::transform(plan.cases, ids.begin(), &Case::id);
  if (ids.size() != 1) {
    return bad_input("bisect takes one case, and these are selected: {}; choose with --filter",
                     list_ids(ids));
  }
  Case spec = plan.cases.front();
  spec.fallback.reset(); // a version that moved to another device would look like a change
  return spec;
}

Result<ExitCode> bisect(BisectArguments arguments, Console& console) {
  arguments.build.repository = absolute_path(arguments.repository);
  const Case spec = TRY(case_of(arguments, console));
  const auto cache = TRY(open_cache(arguments.shared.work.cache_dir, console));
  BisectRequest request{.spec = spec, .settings = arguments.settings};
  BisectSettings& settings = request.settings;
  request.versions = TRY(versions_of(arguments, *cache));
  // A conformance case takes microseconds, which change with every release and matter to no one.
  if (!settings.metric && !is_conformance_case(arguments.subject)) {
    settings.metric = Metric::latency;
  }
  request.toolchain_of = [&](const std::string& version) -> Result<Toolchain> {
    ToolchainOptions options = arguments.shared.toolchain;
    options.iree = arguments.build.command.empty()
                     ? version
                     : TRY(build_commit(arguments.build, version, *cache, console)).string();
    return find_toolchain(options, "", needs_of({spec}), *cache, console);
  };
  if (!spec.device.runtime.empty() || is_compiled(spec.model)) {
    console.note(is_compiled(spec.model)
                   ? "the model is compiled already, so only the runtime varies"
                   : "the device has a runtime of its own, so only the compiler varies");
  }
  const auto workspace =
    TRY(Workspace::open(RecordKind::bisect, arguments.shared.work, locations_in({spec}), *cache, console));
  Record& record = workspace->record();
  record.revision = find_revision(arguments.shared.work.revision, "", request.versions.back());
  TRY(bisect_case(request, workspace->env(), record, workspace->sink()));
  return workspace->finish(record.cases.size() + (interrupt_signal() != 0 ? 1 : 0));
}

} // namespace

Subcommand bisect_command() {
  const auto arguments = std::make_shared<BisectArguments>();
  RunOptions& shared = arguments->shared;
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
       {"Versions",
        {
          {"--good", "V", "The old end: a release, or a commit with --repo", set_text(arguments->good)},
          {"--bad", "V", "The new end", set_text(arguments->bad)},
          {"--scan", "", "Try every version, and show each change", set_true(arguments->settings.scan)},
          {"--find-links", "URL", "A page or a folder of wheels, whose nightlies are searched too",
           add_text(arguments->find_links), Repeat::many},
          {"--toolchain", "SPEC", "Search these folders or releases, oldest first",
           add_text(arguments->toolchains), Repeat::many},
          {"--repo", "DIR", "Search the commits of this git repository (default with --build: here)",
           set_text(arguments->repository)},
          {"--build", "COMMAND", "Runs in a clone at each commit, and installs the tools into {out}",
           set_text(arguments->build.command)},
          {"--build-timeout", "TIME", "For one build (default: 6h)",
           set_parsed(arguments->build.timeout, parse_positive_duration)},
          {"--config", "FILE", "A config of iree-test-suites, for its flags", set_text(arguments->config)},
        }},
       comparing,
       explain_options(arguments->settings.explain),
       only(toolchain_options(shared.toolchain), {"--compiler", "--runtime"}),
       model_options(shared.subject),
       flag_options(shared.subject.flags),
       only(selection_options(shared.subject), {"--preset", "--model", "--target", "--device", "--filter"}),
       resource_options(shared.work),
       output_options(shared.work)},
    .run = [arguments](Console& console) { return bisect(*arguments, console); },
  };
}

} // namespace paceline
