#include "app/jobs/bisect.hpp"

#include "app/revision.hpp"
#include "base/interrupt.hpp"
#include "formats/conformance_case.hpp"
#include "formats/conformance_config.hpp"
#include "iree/flags/flag_files.hpp"
#include "iree/releases.hpp"
#include "report/parts/case_parts.hpp"

namespace paceline {
namespace {

struct VersionList {
  Strings all;                         // oldest first
  std::optional<Strings> out_of_reach; // unavailable ones; set if pip could not list the releases
};

Result<VersionList> releases_between(const BisectOptions& options, Store& cache) {
  for (const std::string& end : {options.good, options.bad}) {
    if (!is_release(end)) {
      const std::string hint = suggest_release(end);
      return bad_input("--good and --bad must be releases such as 3.7.0{}",
                       hint.empty() ? "; for folders use --toolchain, and for commits --repo" : hint);
    }
  }
  if (release_order(options.good) >= release_order(options.bad)) {
    return bad_input("--good must be older than --bad, also if it is a fix that you look for");
  }
  const ReleaseList known = TRY(available_releases(options.shared.toolchain.find_links, cache));
  VersionList list{{options.good, options.bad}};
  for (const std::string& version : known.versions) {
    if (release_order(version) > release_order(options.good) &&
        release_order(version) < release_order(options.bad)) {
      list.all.push_back(version);
    }
  }
  if (!known.is_whole) {
    Strings implied = releases_implied_by(options.good, options.bad);
    std::erase_if(implied, [&](const std::string& version) { return has(list.all, version); });
    append(list.all, implied);
    list.out_of_reach = std::move(implied);
  }
  std::ranges::sort(list.all, {}, release_order);
  return list;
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

Result<VersionList> versions_of(const BisectOptions& options, Store& cache) {
  const bool builds = !options.repository.empty() || !options.build.command.empty();
  if (!options.toolchains.empty()) {
    if (builds) {
      return bad_input("--toolchain and --repo both say what to search; keep one");
    }
    return VersionList{TRY(listed_between(options))};
  }
  if (options.good.empty() || options.bad.empty()) {
    return bad_input("name both ends, as in --good 3.5.0 --bad 3.11.0");
  }
  if (builds && !contains(options.build.command, "{out}")) {
    return bad_input("searching commits needs a --build command that installs IREE's tools into {{out}}/bin");
  }
  if (builds) {
    return VersionList{TRY(commits_between(options.build.repository, options.good, options.bad))};
  }
  return releases_between(options, cache);
}

Result<Case> case_of(BisectOptions& options, Progress& progress) {
  SubjectOptions& subject = options.shared.subject;
  subject.has_other_side = true;
  if (!options.config.empty()) {
    const ConformanceConfig config = TRY(read_conformance_config(options.config));
    Flags flags{TRY(resolve_flags(config.compile_flags, options.subject)),
                TRY(resolve_flags(config.run_flags, options.subject))};
    if (const auto driver = flags.run.take("device"); driver && subject.selection.devices.empty()) {
      subject.selection.devices = {*driver};
      subject.selection.targets = {"cpu"}; // the config's target device overrides this one's flags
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
  const VersionList versions = TRY(versions_of(options, *cache));
  request.versions = versions.all;
  const auto workspace =
    TRY(Workspace::open(RecordKind::bisect, options.shared.work, locations_in({spec}), *cache, progress));
  // The time of a conformance case is microseconds of noise, so by default only its failures are bisected.
  if (!settings.metric && !is_conformance_case(options.subject)) {
    settings.metric = Metric::latency;
  }
  request.toolchain_of = [&](const std::string& version) -> Result<Toolchain> {
    if (versions.out_of_reach && has(*versions.out_of_reach, version)) {
      return fail(ErrorKind::unavailable, "it is not installed, and the package index is out of reach");
    }
    ToolchainOptions tools = options.shared.toolchain;
    tools.iree = version;
    if (!options.build.command.empty()) {
      tools.iree =
        TRY(build_commit(options.build, version, *cache, workspace->env().locks, progress)).string();
    }
    return find_toolchain(tools, "", needs_of({spec}), *cache, progress);
  };
  if (!spec.device.runtime.empty() || is_compiled(spec.model)) {
    progress.note(is_compiled(spec.model)
                    ? "the model is compiled already, so only the runtime varies"
                    : "the device has a runtime of its own, so only the compiler varies");
  }
  Record& record = workspace->record();
  if (versions.out_of_reach) {
    record.warnings.emplace_back("pip could not get the list of releases from its package index, so there "
                                 "may be more between those shown; check the network, and run it again");
  }
  record.revision = find_revision(options.shared.work.revision, "", request.versions.back());
  request.before_explaining = [&] { workspace->show_so_far(); };
  TRY(bisect_case(request, workspace->env(), record, workspace->sink()));
  return workspace->finish(record.cases.size() + (interrupt_signal() != 0 ? 1 : 0));
}

} // namespace paceline
