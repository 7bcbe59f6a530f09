#include "iree/releases.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "diagnose/diagnose.hpp"

namespace paceline {
namespace {

constexpr Duration k_install_timeout = 30min;

std::string cache_key(Package package, std::string_view version) {
  return fmt::format("{}-{}", name_of(package), version);
}

// The versions that pip offers when it finds no match. Empty if it could not reach an index.
Strings versions_offered(std::string_view pip_errors) {
  const auto parts = split_once(pip_errors, "(from versions: ");
  const auto words = split_words(parts ? parts->second.substr(0, parts->second.find(')')) : "", ", ");
  Strings versions;
  std::ranges::copy_if(Strings(words.begin(), words.end()), std::back_inserter(versions), is_release);
  return versions;
}

// Whether pip ran out of retries for one of its sources. It then carries on with the others.
bool has_given_up_on_a_source(const ProcessResult& pip) {
  return contains(pip.err, "Retry(total=0,");
}

// Only a wheel's native programs are needed, so any Python version will do. The host's comes first, because
// the importers then work too. Every release has a wheel for one of the others.
constexpr std::array k_python_versions{"", "3.11", "3.12"};

Result<ProcessResult> run_pip(Package package, const std::string& version, const Strings& options,
                              const Strings& find_links) {
  if (!find_on_path("python3")) {
    return fail(ErrorKind::unavailable,
                "installing IREE {} needs python3 with pip; install those, or give --iree a folder", version);
  }
  Strings argv{"python3",
               "-m",
               "pip",
               "install",
               "--quiet",
               "--disable-pip-version-check",
               "--no-input",
               "--no-deps",
               "--no-compile",
               "--only-binary=:all:",
               fmt::format("{}=={}", package_name(package), version)};
  append(argv, options);
  return run_process(
    {.argv = argv, .env = pip_environment(find_links), .limits = {.timeout = k_install_timeout}});
}

struct PipAnswer {
  ProcessResult process; // the last
  Strings offered;       // oldest first; only if there was no match
};

Result<PipAnswer> ask_for_any_python(Package package, const std::string& version, const Strings& options,
                                     const Strings& find_links) {
  PipAnswer answer;
  for (const std::string_view python : k_python_versions) {
    Strings all = options;
    if (!python.empty()) {
      all.push_back(fmt::format("--python-version={}", python));
    }
    answer.process = TRY(run_pip(package, version, all, find_links));
    for (std::string& offered : versions_offered(answer.process.err)) {
      if (!has(answer.offered, offered)) {
        answer.offered.push_back(std::move(offered));
      }
    }
    const bool found_no_match = contains(answer.process.err, "(from versions: ");
    if (answer.process.succeeded() || !found_no_match || has_given_up_on_a_source(answer.process)) {
      break;
    }
  }
  std::ranges::sort(answer.offered, {}, release_order);
  return answer;
}

Failed install_error(Package package, const std::string& version, const PipAnswer& answer) {
  const auto& [pip, offered] = answer;
  if (!offered.empty()) {
    return fail(ErrorKind::unavailable, "there is no release {} of {} for this machine; choose from {}",
                version, package_name(package), join(offered, ", "));
  }
  const Error error = diagnose(pip, ToolFamily::other, "pip");
  return fail(
    error.kind == ErrorKind::disk ? error.kind : ErrorKind::unavailable,
    "cannot install {} {}: {}\ncheck that pip is installed and reaches its index, or give --iree a folder",
    package_name(package), version, error.message);
}

Result<Json> install(Package package, const std::string& version, const WheelSource& source,
                     const fs::path& folder, Progress& progress) {
  const std::string& arch = source.foreign_arch;
  progress.note(fmt::format("installing {} {}{} into the cache", package_name(package), version,
                            arch.empty() ? "" : " for " + arch));
  Strings into_folder{"--target", folder.string()};
  if (!arch.empty()) {
    append(into_folder, {"--platform=manylinux_2_28_" + arch, "--platform=manylinux_2_27_" + arch});
  }
  PipAnswer pip = TRY(ask_for_any_python(package, version, into_folder, source.find_links));
  // A patch release of the compiler, such as 3.7.1, may have no runtime of its own and run on that of 3.7.0.
  const std::string unpatched = version.substr(0, version.rfind('.')) + ".0";
  if (!pip.process.succeeded() && package == Package::runtime && has(pip.offered, unpatched) &&
      has(TRY(ask_for_any_python(Package::compiler, "0", {"--target", folder.string()}, source.find_links))
            .offered,
          version)) {
    progress.note(fmt::format("release {} has no runtime of its own; using that of {}", version, unpatched));
    pip = TRY(ask_for_any_python(package, unpatched, into_folder, source.find_links));
  }
  if (!pip.process.succeeded()) {
    return install_error(package, version, pip);
  }
  return Json();
}

} // namespace

std::string package_name(Package package) {
  return fmt::format("iree-base-{}", name_of(package));
}

bool is_release(std::string_view spec) {
  const auto candidate = split_once(spec, "rc");
  auto parts = split(candidate ? candidate->first : spec, '.');
  const bool has_three_parts = parts.size() == 3;
  parts.push_back(candidate ? candidate->second : "0");
  return has_three_parts && std::ranges::all_of(parts, [](std::string_view part) {
           return !part.empty() && part.size() <= 8 &&
                  part.find_first_not_of("0123456789") == std::string_view::npos;
         });
}

std::string suggest_release(std::string_view spec) {
  spec.remove_prefix(spec.starts_with('v') ? 1 : 0);
  for (const std::string_view ending : {"", ".0", ".0.0"}) {
    if (const std::string whole = fmt::format("{}{}", spec, ending); is_release(whole)) {
      return did_you_mean(whole);
    }
  }
  return {};
}

std::int64_t release_order(std::string_view version) {
  // Decimal digits: major, three of minor, two of patch, and eight of a candidate's date.
  constexpr std::array<std::int64_t, 4> k_sizes{100, 1000, 100, 100'000'000};
  const auto parts = split_words(version, ".rc");
  std::int64_t order = 0;
  for (std::size_t i = 0; i < k_sizes.size(); ++i) {
    const auto part = i < parts.size() ? parse_number<std::int64_t>(parts[i]) : std::nullopt;
    order = (order * k_sizes[i]) + std::min(part.value_or(k_sizes[i]), k_sizes[i] - 1);
  }
  return order;
}

Result<fs::path> install_release(Package package, const std::string& version, Store& cache,
                                 Progress& progress, const WheelSource& source) {
  const std::string& foreign_arch = source.foreign_arch;
  const auto make = [&](const fs::path& folder) {
    return install(package, version, source, folder, progress);
  };
  return TRY(cache.find_or_make(Section::toolchains,
                                (foreign_arch.empty() ? "" : safe_file_name(foreign_arch) + "-") +
                                  cache_key(package, version),
                                make))
    .folder;
}

Environment pip_environment(const Strings& find_links) {
  Environment env{{"PIP_REQUIRE_VIRTUALENV", "false"}, {"PIP_USER", "false"}};
  if (!find_links.empty()) {
    env["PIP_FIND_LINKS"] =
      fmt::format("{} {}", join(find_links, " "), get_env("PIP_FIND_LINKS").value_or(""));
  }
  return env;
}

Strings releases_for_python(const std::string& python, const Strings& find_links) {
  const Result<ProcessResult> pip =
    run_process({.argv = {python, "-m", "pip", "download", "--disable-pip-version-check", "--no-input",
                          "--no-deps", "--only-binary=:all:", package_name(Package::compiler) + "==0"},
                 .env = pip_environment(find_links),
                 .limits = {k_install_timeout}});
  return pip ? versions_offered(pip->err) : Strings();
}

Strings releases_implied_by(std::string_view first, std::string_view last) {
  const auto parts = split(last, '.');
  const int newest_minor = parse_number<int>(parts.size() > 1 ? parts[1] : "").value_or(0);
  Strings versions;
  for (int minor = 0; minor <= std::min(newest_minor, 999); ++minor) {
    const std::string version = fmt::format("{}.{}.0", parts.front(), minor);
    if (release_order(version) > release_order(first) && release_order(version) < release_order(last)) {
      versions.push_back(version);
    }
  }
  return versions;
}

Result<ReleaseList> available_releases(const Strings& find_links, Store& cache) {
  // pip lists what it has when it finds no match. Its `index` command is not yet stable.
  const TempFolder unused = TRY(cache.scratch());
  const Result<PipAnswer> pip =
    ask_for_any_python(Package::compiler, "0", {"--pre", "--target", unused.path().string()}, find_links);
  TRY(check_interrupt());
  Strings versions = pip ? pip->offered : Strings();
  const bool is_whole = !versions.empty() && !has_given_up_on_a_source(pip->process);
  for (const InstalledRelease& release : installed_releases(cache)) {
    if (has(release.packages, Package::compiler) && !has(versions, release.version)) {
      versions.push_back(release.version);
    }
  }
  std::erase_if(versions,
                [&](const std::string& version) { return find_links.empty() && contains(version, "rc"); });
  std::ranges::sort(versions, {}, release_order);
  return ReleaseList{std::move(versions), is_whole};
}

bool is_installed(Package package, std::string_view version, Store& cache) {
  return cache.find(Section::toolchains, cache_key(package, version)).has_value();
}

std::vector<InstalledRelease> installed_releases(Store& cache) {
  std::map<std::string, std::vector<Package>> by_version;
  for (const std::string& key : cache.keys_in(Section::toolchains)) {
    const auto parts = split_once(key, "-");
    if (const auto package = parts ? parse_enum<Package>(parts->first) : std::nullopt; package && parts) {
      by_version[std::string(parts->second)].push_back(*package);
    }
  }
  std::vector<InstalledRelease> releases;
  releases.reserve(by_version.size());
  for (const auto& [version, packages] : by_version) {
    releases.push_back({version, packages});
  }
  std::ranges::sort(releases, {},
                    [](const InstalledRelease& release) { return release_order(release.version); });
  return releases;
}

} // namespace paceline
