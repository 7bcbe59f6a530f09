#include "base/process/host.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/toolchain_options.hpp"
#include "diagnose/diagnose.hpp"
#include "iree/device_list.hpp"
#include "iree/releases.hpp"
#include "iree/runtime_tools.hpp"

namespace paceline {
namespace {

Table facts_table() {
  return {{{""}, {""}}};
}

void add_fact(Table& table, std::string name, std::string value, Tone tone = Tone::plain) {
  table.rows.push_back({{std::move(name), Tone::muted}, {std::move(value), tone}});
}

// A release is in the cache, so only other tools need their path.
std::string describe(const Version& version, const fs::path& program, const std::string& spec) {
  return fmt::format("{}{}{}", version.number.empty() ? "no version" : version.number,
                     version.commit.empty() ? "" : fmt::format(" ({})", version.commit.substr(0, 8)),
                     is_release(spec) ? "" : "  " + shell_quote(display_path(program)));
}

// Each driver is asked apart, since a list of all stops at the first that fails.
Result<> add_devices(Table& table, const Runtime& runtime, const Strings& drivers) {
  for (const std::string& driver : drivers) {
    const ProcessResult dump =
      TRY(run_process({.argv = {runtime.run_module.string(), "--dump_devices=" + driver}}));
    for (const ListedDevice& device : parse_device_dump(printable(dump.out))) {
      const std::string architecture = device.architecture.empty() ? "" : ", " + device.architecture;
      add_fact(table, "device", fmt::format("{}  {}{}", device.uri, device.name, architecture));
    }
    if (dump.succeeded()) {
      continue;
    }
    const Error error = diagnose(dump, ToolFamily::runtime, "iree-run-module");
    if (error.kind == ErrorKind::unsupported) {
      add_fact(table, "device", fmt::format("{}: none, or no library for it", driver), Tone::muted);
    } else {
      add_fact(table, "device", fmt::format("{}: {}", driver, replace_all(error.message, "\n", "; ")),
               Tone::bad);
    }
  }
  return {};
}

Result<> add_runtime(Table& table, const Runtime& runtime, const std::string& spec) {
  add_fact(table, "runtime", describe(runtime.version, runtime.run_module, spec));
  if (has_tracy(runtime.benchmark_module) || has_tracy(runtime.run_module)) {
    return bad_input("this runtime is built with Tracy, so it cannot give a latency");
  }
  const auto ask = [](const fs::path& program, const char* flag) {
    return run_checked({.argv = {program.string(), flag}}, program.filename().string(),
                       ErrorKind::unavailable);
  };
  const ToolAbilities abilities = parse_help(TRY(ask(runtime.benchmark_module, "--help")));
  const Strings drivers = parse_driver_list(TRY(ask(runtime.run_module, "--list_drivers")).out);
  add_fact(table, "drivers", join(drivers, ", "));
  TRY(add_devices(table, runtime, drivers));
  add_fact(table, "native profile", abilities.has_native_profile() ? "yes" : "no; it came with 3.12");
  add_fact(table, "Tracy build", runtime.traced_benchmark_module.empty() ? "no" : "yes");
  return {};
}

// Says whether both halves work. A release that is missing is not installed just to be looked at.
bool add_toolchain(Document& document, const std::string& compiler_spec, const std::string& runtime_spec,
                   Store& cache) {
  Progress silent;
  Table table = facts_table();
  bool works = true;
  const auto add_half = [&](Package package, const std::string& spec,
                            const std::function<Result<>()>& describe_half) {
    if (is_release(spec) && !is_installed(package, spec, cache)) {
      add_fact(table, std::string(name_of(package)),
               fmt::format("{} is not installed yet; it will be on first use", spec));
    } else if (const auto described = describe_half(); !described) {
      add_fact(table, std::string(name_of(package)), described.error().message, Tone::bad);
      works = false;
    }
  };
  add_half(Package::compiler, compiler_spec, [&]() -> Result<> {
    const Compiler compiler = TRY(find_compiler(compiler_spec, cache, silent));
    add_fact(table, "compiler", describe(compiler.version, compiler.program, compiler_spec));
    return {};
  });
  add_half(Package::runtime, runtime_spec, [&]() -> Result<> {
    return add_runtime(table, TRY(find_runtime(runtime_spec, cache, silent)), runtime_spec);
  });
  document.emplace_back(Heading{"The toolchain in use: " + compiler_spec});
  document.emplace_back(std::move(table));
  return works;
}

void add_host(Document& document, const Store& cache) {
  Table table = facts_table();
  add_fact(table, "machine", host_label());
  std::error_code ignored;
  add_fact(table, "cache",
           fmt::format("{} ({} free)", cache.root().string(),
                       format_size(fs::space(cache.root(), ignored).available)));
  for (const auto& [program, use] : {std::pair("python3", "installing releases and importing ONNX"),
                                     {"curl", "downloading models"},
                                     {"git", "labelling runs with their commit"}}) {
    const auto path = find_on_path(program);
    add_fact(table, program, path ? path->string() : fmt::format("not found; it is needed for {}", use),
             path ? Tone::plain : Tone::caution);
  }
  if (can_isolate_network()) {
    add_fact(table, "private network", "yes, so Tracy's broadcasts stay on this host");
  } else {
    add_fact(table, "private network",
             fmt::format("forbidden, so Tracy broadcasts on the local network while it records; {}",
                         k_namespace_advice),
             Tone::caution);
  }
  document.emplace_back(Heading{"Host"});
  document.emplace_back(std::move(table));
}

// Starting each of their compilers would take long, so they are only listed.
void add_other_releases(Document& document, const std::string& in_use, Store& cache) {
  Strings others;
  for (const InstalledRelease& release : installed_releases(cache)) {
    if (release.version != in_use) {
      others.push_back(release.version);
    }
  }
  if (!others.empty()) {
    append(document, {Heading{"Also in the cache"}, line_of(join(others, ", ")),
                      line_of("To examine one of them, name it with --iree.", Tone::muted)});
  }
}

Finding diagnosis(bool toolchain_works) {
  const Strings sources = noise_sources();
  Finding finding{
    toolchain_works
      ? line_of("No fault was found in the toolchain.", Tone::good)
      : line_of("The toolchain does not work, for the reason above. Choose another with --iree.", Tone::bad)};
  for (const std::string& source : sources) {
    finding.notes.push_back(line_of("A source of noise: " + source, Tone::caution));
  }
  if (sources.empty()) {
    finding.notes.push_back(line_of("Nothing was found that makes timings noisy."));
  }
  return finding;
}

} // namespace

Subcommand doctor_command() {
  struct Arguments {
    ToolchainOptions toolchain;
    std::string cache_dir;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {
    .name = "doctor",
    .summary = "Say what is found, what the toolchain can do, and what makes this host noisy",
    .examples = {"paceline doctor", "paceline doctor --iree ../iree-build"},
    .groups = {toolchain_options(arguments->toolchain), {"Options", {cache_option(arguments->cache_dir)}}},
    .run = [arguments](Console& console) -> Result<ExitCode> {
      const auto cache = TRY(open_cache(arguments->cache_dir, console));
      const std::string compiler = arguments->toolchain.compiler_spec("");
      Document document;
      const bool works = add_toolchain(document, compiler, arguments->toolchain.runtime_spec(""), *cache);
      add_other_releases(document, compiler, *cache);
      add_host(document, *cache);
      document.emplace_back(diagnosis(works));
      TRY(console.print(document));
      return works ? ExitCode::ok : ExitCode::could_not_measure;
    },
  };
}

} // namespace paceline
