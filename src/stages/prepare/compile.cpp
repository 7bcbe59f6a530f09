#include "stages/prepare/compile.hpp"

#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/sanitizer.hpp"
#include "iree/compiler_tools.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "iree/flags/flag_files.hpp"
#include "record/record_json.hpp"

namespace paceline {
namespace {

constexpr const char* k_statistics_name = "statistics.json";
constexpr const char* k_log_name = "log.txt";

Result<Module> load_module(Store& store, const fs::path& file, Compilation compilation) {
  ModuleContents contents = TRY(inspect_module(file));
  compilation.module_bytes = size_of(file);
  compilation.module_parts = std::move(contents.parts);
  return Module{file, TRY(store.digest(file)), std::move(contents.functions), std::move(compilation)};
}

// One run of iree-compile.
class Build {
public:
  Build(Env& env, CaseRun& trial, const Compiler& compiler, FlagList flags, Dispatches dispatches)
    : m_env(env),
      m_trial(trial),
      m_compiler(compiler),
      m_source(trial.spec.model.source),
      m_flags(std::move(flags)),
      m_dispatches(dispatches) {}

  // `label` names the folder in which the recorded command works.
  Result<Module> module(std::string_view label) {
    const std::string folder = shell_quote(safe_file_name(label));
    m_command = fmt::format("(mkdir -p {0} && cd {0} && ln -sf {1} {2} && {3})", folder,
                            shell_quote(m_source.string()), source_name(), shell_line(argv()));
    m_trial.log_command(m_command);

    const std::string key = TRY(cache_key());
    const EntryMaker make = [&](const fs::path& draft) { return fill_entry(draft, key); };
    Store& store = m_env.artifacts;
    const Entry entry = TRY(bypasses_cache(m_flags) ? store.make(Section::modules, key, make)
                                                    : store.find_or_make(Section::modules, key, make));
    if (entry.facts["refused"].is_true()) {
      const ProcessResult refused{.code = 1, .err = read_file(entry.folder / k_log_name).value_or("")};
      return failure(refused);
    }
    Compilation compilation = TRY(compilation_from_json(entry.facts));
    compilation.cached = !entry.fresh;
    for (std::string& line : compilation.diagnostics) {
      line = with_real_name(line);
    }
    return load_module(store, entry.folder / k_module_name, std::move(compilation));
  }

  Result<ProcessResult> run_in(const fs::path& folder) {
    TRY(make_symlink(m_source, folder / source_name()));
    return run_process({.argv = argv(),
                        .folder = folder,
                        .limits = m_env.settings.compile_limits(),
                        .private_network = m_compiler.traced});
  }

  Failed failure(const ProcessResult& process) {
    Error error = diagnose(process, ToolFamily::compiler, "iree-compile");
    error.message = with_real_name(error.message);
    if (const std::string start = read_start(m_source, 3).value_or("");
        without_bom(start) != start || is_utf16(start)) {
      error = {
        ErrorKind::bad_input,
        fmt::format(
          "{} starts with a byte order mark, which iree-compile cannot read; save it as UTF-8 without one",
          display_path(m_source))};
    }
    return m_trial.failed_process(m_command, process, std::move(error));
  }

private:
  std::string source_name() const { return fixed_source_name(m_source); }

  std::string with_real_name(std::string_view message) const {
    return replace_all(message, source_name() + ":", display_path(m_source) + ":");
  }

  Strings argv() const {
    const FlagList statistics = flags_to_dump_statistics(k_statistics_name);
    return compile_command(m_compiler.program, m_source,
                           m_dispatches == Dispatches::counted ? merge_flags(statistics, m_flags) : m_flags);
  }

  Result<std::string> cache_key() const {
    Hasher key;
    key.field(m_dispatches == Dispatches::counted ? "module 1" : "uncounted module 1")
      .field(m_compiler.identity)
      .field(source_name())
      .fields(m_flags.words());
    key.field(TRY(m_env.cache.digest(m_source)));
    for (const fs::path& file : files_read_by(m_flags)) {
      // A flag may name a folder that holds our own, ever-changing files.
      if (!is_below(file, m_env.out.path()) && !is_below(file, m_env.cache.root()) &&
          !contains(file.string(), fmt::format("/{}/", k_runs_folder))) {
        key.field(file.string()).field(TRY(m_env.cache.digest(file)));
      }
    }
    if (flag_meaning_host(m_flags)) {
      key.field(cpu_identity());
    }
    return key.finish();
  }

  // Only a refusal that the compiler explains would happen again. A linker can fail for the machine's
  // reasons.
  static bool is_repeatable(const ProcessResult& process) {
    const Error error = diagnose(process, ToolFamily::compiler, "");
    return error.kind == ErrorKind::error && error.signature.starts_with("error: ") && process.code == 1 &&
           !contains(process.err, "Linking failed");
  }

  Result<Json> fill_entry(const fs::path& draft, const std::string& key) {
    const TempFolder work = TRY(m_env.artifacts.scratch());
    const SharedLease lease = TRY(Machine::this_host().share(m_env.progress));
    const ProcessResult process = TRY(run_in(work.path()));
    if (TRY(cache_key()) != key) {
      return fail(ErrorKind::unavailable,
                  "{} or a file that a flag names changed during the compile; run again",
                  display_path(m_source));
    }
    if (!process.succeeded() || !find_sanitizer_reports(process.err).empty()) {
      if (!is_repeatable(process)) {
        return failure(process);
      }
      TRY(write_file(draft / k_log_name, process.err));
      return Json(Json::Object{{"refused", true}});
    }
    if (const auto contents = inspect_module(work / k_module_name); !contents) {
      return bad_input("iree-compile succeeded but wrote no module; remove flags that change its output, "
                       "such as --compile-to");
    }
    TRY(move_file(work / k_module_name, draft / k_module_name));
    if (std::ranges::any_of(m_flags, is_dump_flag) && !process.err.empty()) {
      const std::string name = fmt::format("logs/{}.{}.dump", m_trial.file_stem(), key.substr(0, 8));
      TRY(m_env.out.write(name, process.err));
    }
    return compilation_to_json({.time = process.wall,
                                .peak_rss_bytes = process.peak_rss,
                                .dispatch_count = dispatch_count(work.path()),
                                .diagnostics = compiler_diagnostics(process.err)});
  }

  std::optional<std::uint64_t> dispatch_count(const fs::path& folder) const {
    const fs::path file = folder / statistics_file_of(m_flags).value_or(k_statistics_name);
    const Json statistics = parse_json(read_file(file).value_or("")).value_or(Json());
    const auto count = statistics["stream-aggregate"]["execution"]["dispatch-count"].number();
    return count ? std::optional(static_cast<std::uint64_t>(*count)) : std::nullopt;
  }

  Env& m_env;
  CaseRun& m_trial;
  const Compiler& m_compiler;
  fs::path m_source;
  FlagList m_flags;
  Dispatches m_dispatches;
  std::string m_command;
};

Result<Build> build_of(Env& env, CaseRun& trial, const FlagList& flags,
                       Dispatches dispatches = Dispatches::counted) {
  if (!trial.toolchain.compiler || is_compiled(trial.spec.model)) {
    return bad_input("{} is compiled already, so nothing can be compiled from it; name its source",
                     display_path(trial.spec.model.source));
  }
  return Build(env, trial, *trial.toolchain.compiler, flags, dispatches);
}

} // namespace

Result<> compile(Env& env, CaseRun& trial, Dispatches dispatches) {
  trial.stage = Stage::compile;
  const Case& spec = trial.spec;
  const auto build = [&](std::string_view target, const FlagList& flags) -> Result<Module> {
    return TRY(build_of(env, trial, flags, dispatches))
      .module(spec.own_id.empty() ? fmt::format("{}/{}", spec.model.name, target) : spec.own_id);
  };
  trial.module = TRY(is_compiled(spec.model) ? load_module(env.cache, spec.model.source, {})
                                             : build(spec.target, spec.flags.compile));
  // A bundle brings along what its compiler reported.
  trial.module.compilation = trial.result.compile.value_or(trial.module.compilation);
  trial.result.compile = trial.module.compilation;
  trial.result.setup.module_sha256 = trial.module.sha256;
  if (trial.toolchain.compiler && !is_compiled(spec.model)) {
    trial.result.setup.compiler_sha256 = trial.toolchain.compiler->identity;
  }

  if (spec.reference_build && !spec.reference_build->module.empty()) {
    trial.reference_module = TRY(load_module(env.cache, spec.reference_build->module, {}));
  } else if (spec.reference_build) {
    trial.stage = Stage::verify;
    const std::string& target = spec.model.reference.target;
    trial.reference_module =
      TRY(at(fmt::format("the reference target {}", target), build(target, spec.reference_build->flags)));
  }
  return {};
}

Result<> compile_for_trace(Env& env, CaseRun& trial) {
  if (trial.spec.trace != TraceLevel::full || is_compiled(trial.spec.model)) {
    return {};
  }

  const fs::path sources = TRY(env.out.claim(trial.trace_name() + ".sources"));
  const FlagList flags = merge_flags(trial.spec.flags.compile, flags_to_dump_kernel_sources(sources));
  auto module = TRY(build_of(env, trial, flags)).module(trial.result.id + "/debug");
  if (module) {
    trial.debug_module = std::move(*module);
  } else {
    trial.warn("the trace has no kernel sources: " + module.error().message);
  }
  return check_interrupt();
}

Result<ProcessResult> compile_again(Env& env, CaseRun& trial) {
  Build build = TRY(build_of(env, trial, trial.spec.flags.compile));
  const TempFolder work = TRY(env.artifacts.scratch());
  ProcessResult process = TRY(build.run_in(work.path()));
  return process.succeeded() ? Result<ProcessResult>(std::move(process)) : build.failure(process);
}

} // namespace paceline
