#include "app/jobs/bisect.hpp"

#include "app/revision.hpp"
#include "base/interrupt.hpp"
#include "formats/conformance_case.hpp"
#include "formats/conformance_config.hpp"
#include "iree/flags/flag_files.hpp"
#include "iree/releases.hpp"
#include "report/views/case_parts.hpp"

namespace paceline {
namespace {

Result<Strings> releases_between(const BisectOptions& options, Store& cache) {
  if (!is_release(options.good) || !is_release(options.bad)) {
    return bad_input(
      "--good and --bad must be releases such as 3.7.0; for folders use --toolchain, and for commits --repo");
  }
  Strings versions{options.good};
  for (const std::string& version : TRY(available_releases(options.shared.toolchain.find_links, cache))) {
    if (release_order(version) > release_order(options.good) &&
        release_order(version) < release_order(options.bad)) {
      versions.push_back(version);
    }
  }
  versions.push_back(options.bad);
  return release_order(options.good) < release_order(options.bad)
           ? Result<Strings>(versions)
           : bad_input("--good must be older than --bad; --scan also shows when something was mended");
}

Result<Strings> listed_between(const BisectOptions& options) {
  const Strings& all = options.toolchains;
  const auto first = options.good.empty() ? all.begin() : std::ranges::find(all, options.good);
  const auto last = options.bad.empty() ? all.end() - 1 : std::ranges::find(all, options.bad);
  if (last == all.end() || first >= last || std::set(all.begin(), all.end()).size() < all.size()) {
    return bad_input("name at least two toolchains, each once and oldest first; --good and --bad, if given, "
                     "must be among them");
  }
  return Strings(first, last + 1);
}

Result<Strings> versions_of(const BisectOptions& options, Store& cache) {
  const bool builds = !options.repository.empty() || !options.build.command.empty();
  if (!options.toolchains.empty()) {
    return builds ? bad_input("--toolchain and --repo both say what to search; keep one")
                  : listed_between(options);
  }
  if (options.good.empty() || options.bad.empty()) {
    return bad_input("name both ends, as in --good 3.5.0 --bad 3.11.0");
  }
  if (builds && !contains(options.build.command, "{out}")) {
    return bad_input("searching commits needs a --build command that installs IREE's tools into {{out}}/bin");
  }
  return builds ? commits_between(options.build.repository, options.good, options.bad)
                : releases_between(options, cache);
}

Result<Case> case_of(BisectOptions& options, Progress& progress) {
  SubjectOptions& subject = options.shared.subject;
  if (!options.config.empty()) {
    const ConformanceConfig config = TRY(read_conformance_config(options.config));
    Flags flags{TRY(resolve_flags(config.compile_flags, options.subject)),
                TRY(resolve_flags(config.run_flags, options.subject))};
    if (const auto driver = flags.run.take("device"); driver && subject.selection.devices.empty()) {
      subject.selection.devices = {*driver};
      subject.selection.targets = {"cpu"}; // whose flags give way to the config's target device
    }
    subject.flags = merge_flags(flags, subject.flags);
  }
  const Plan plan = TRY(load_subject(options.subject, subject, progress)).plan;
  const Strings ids = ids_of(plan.cases);
  if (ids.size() != 1) {
    return bad_input("bisect takes one case, and these are selected: {}; choose with --filter",
                     list_ids(ids));
  }
  Case spec = plan.cases.front();
  spec.fallback.reset(); // a version that moved to another device would look like a change
  return spec;
}

} // namespace

Result<Conclusion> bisect_subject(BisectOptions options, Progress& progress) {
  options.build.repository = absolute_path(options.repository);
  options.shared.work.settings.find_links = options.shared.toolchain.find_links;
  const Case spec = TRY(case_of(options, progress));
  const auto cache = TRY(open_cache(options.shared.work.cache_dir, progress));
  BisectRequest request{.spec = spec, .settings = options.settings};
  BisectSettings& settings = request.settings;
  request.versions = TRY(versions_of(options, *cache));
  // A conformance case takes microseconds, which change with every release and matter to no one.
  if (!settings.metric && !is_conformance_case(options.subject)) {
    settings.metric = Metric::latency;
  }
  request.toolchain_of = [&](const std::string& version) -> Result<Toolchain> {
    ToolchainOptions tools = options.shared.toolchain;
    tools.iree = version;
    if (!options.build.command.empty()) {
      tools.iree = TRY(build_commit(options.build, version, *cache, progress)).string();
    }
    return find_toolchain(tools, "", needs_of({spec}), *cache, progress);
  };
  if (!spec.device.runtime.empty() || is_compiled(spec.model)) {
    progress.note(is_compiled(spec.model)
                    ? "the model is compiled already, so only the runtime varies"
                    : "the device has a runtime of its own, so only the compiler varies");
  }
  const auto workspace =
    TRY(Workspace::open(RecordKind::bisect, options.shared.work, locations_in({spec}), *cache, progress));
  Record& record = workspace->record();
  record.revision = find_revision(options.shared.work.revision, "", request.versions.back());
  TRY(bisect_case(request, workspace->env(), record, workspace->sink()));
  return workspace->finish(record.cases.size() + (interrupt_signal() != 0 ? 1 : 0));
}

} // namespace paceline
