#include "stages/prepare/compile.hpp"

#include "base/hash.hpp"
#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/sanitizer.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "iree/flags/flag_files.hpp"
#include "mlir/scan/traits.hpp"
#include "record/record_json.hpp"
#include "stages/shared/file_list.hpp"

namespace paceline {
namespace {

constexpr const char* k_statistics_name = "statistics.json";
constexpr const char* k_log_name = "log.txt";

Result<Module> load_executable(const fs::path& file, Store& store) {
  const std::string sha256 = TRY(store.digest(file));
  return Module{.file = file,
                .sha256 = sha256,
                .compilation = {.module_bytes = size_of(file)},
                .is_lone_executable = true};
}

std::optional<std::uint64_t> execution_count(const Json& statistics, std::string_view key) {
  const auto count = statistics["stream-aggregate"]["execution"][key].number();
  return count ? std::optional(static_cast<std::uint64_t>(*count)) : std::nullopt;
}

// One run of iree-compile.
class CompilerRun {
public:
  static Result<CompilerRun> of(const CompileRequest& request, Env& env) {
    if (!request.compiler || is_module(request.source.string())) {
      return bad_input("{} is compiled already, so nothing can be compiled from it; name its source",
                       display_path(request.source));
    }
    return CompilerRun(request, *request.compiler, env);
  }

  Result<Module> module(CaseLog& log) const {
    log.note_command(shell_command());
    const std::string key = TRY(cache_key());
    const EntryMaker make = [&](const fs::path& draft) { return fill_entry(draft, key, log.file_stem); };
    Store& store = m_env.artifacts;
    const Entry entry = TRY(m_compiler.is_opaque || bypasses_cache(m_request.flags)
                              ? store.make(Section::modules, key, make)
                              : store.find_or_make(Section::modules, key, make));
    if (entry.facts["refused"].is_true()) {
      const ProcessResult refused{.code = 1, .err = read_file(entry.folder / k_log_name).value_or("")};
      Failed failed = failure(refused);
      if (!entry.fresh) {
        log.warn("its compile error comes from the cache; --no-cache compiles again");
      }
      return failed;
    }
    const fs::path file = entry.folder / k_module_name;
    Module module = TRY(m_is_executable ? load_executable(file, store) : load_module(file, store));
    Compilation compilation = TRY(compilation_from_json(entry.facts));
    compilation.cached = !entry.fresh;
    compilation.module_bytes = module.compilation.module_bytes;
    compilation.module_parts = module.compilation.module_parts;
    // A kernel benchmark's dispatches were formed by an earlier compile, so the statistics miss them.
    if (std::ranges::any_of(module.functions, &ExportedFunction::is_dispatch_benchmark)) {
      compilation.dispatch_count.reset();
      compilation.copy_count.reset();
    }
    for (std::string& line : compilation.diagnostics) {
      line = with_real_name(line);
    }
    module.compilation = std::move(compilation);
    return module;
  }

  Result<Compilation> run_past_cache() const {
    const TempFolder work = TRY(m_env.artifacts.scratch());
    const ProcessResult process = TRY(run_in(work.path()));
    if (!process.succeeded()) {
      return failure(process);
    }
    return compilation_of(process, work.path());
  }

  Result<CompilerOutput> run_for_output() const {
    CompilerOutput output{TRY(m_env.artifacts.scratch())};
    ProcessResult process = TRY(run_in(output.folder.path()));
    if (!process.succeeded()) {
      output.outcome = failure(process);
    }
    output.log = std::move(process.err);
    return output;
  }

private:
  CompilerRun(const CompileRequest& request, const Compiler& compiler, Env& env)
    : m_request(request),
      m_compiler(compiler),
      m_env(env),
      m_is_executable(is_lone_executable(request.source)) {}

  Result<ProcessResult> run_in(const fs::path& folder) const {
    TRY(make_symlink(m_request.source, folder / source_name()));
    ProcessLimits limits = m_env.settings.compile_limits();
    limits.timeout = m_request.timeout.value_or(limits.timeout);
    return run_process({.argv = argv(),
                        .folder = folder,
                        .limits = limits.ending_by(m_request.deadline),
                        .private_network = m_compiler.traced,
                        .capture_limit = m_request.log_limit});
  }

  Failed failure(const ProcessResult& process) const {
    Error error = diagnose(process, ToolFamily::compiler, "iree-compile");
    // A bad architecture is reported at the first kernel, though the source has no part in it.
    const bool points_into_source =
      contains(error.message, source_name() + ":") && !contains(error.message, "missing GPU target");
    if (error.kind == ErrorKind::bad_input && points_into_source &&
        m_request.bad_source == BadSource::finding) {
      error.kind = ErrorKind::error;
    } else if (error.kind == ErrorKind::bad_input &&
               (points_into_source || contains(error.message, "MLIR bytecode"))) {
      error.kind = ErrorKind::bad_source;
    } else if (m_request.bad_source != BadSource::finding &&
               (contains(error.message, "resource does not exist") || contains(error.message, "elided")) &&
               file_contains(m_request.source, "__elided__")) {
      error.kind = ErrorKind::bad_input;
      error.message = fmt::format(
        "{} is incomplete: the data of a dense_resource<__elided__> was left out when it "
        "was printed\nsave it again without --mlir-elide-*, or put a splat such as dense<0.5> in its place",
        display_path(m_request.source));
    }
    error.message = with_real_name(error.message);
    if (const std::string start = read_start(m_request.source, 3).value_or("");
        without_bom(start) != start || is_utf16(start)) {
      error = {
        ErrorKind::bad_input,
        fmt::format(
          "{} starts with a byte order mark, which iree-compile cannot read; save it as UTF-8 without one",
          display_path(m_request.source))};
    }
    return with_output(std::move(error), shell_command(), process);
  }

  std::string shell_command() const {
    return fmt::format("(mkdir -p {0} && cd {0} && ln -sf {1} {2} && {3})",
                       shell_quote(safe_file_name(m_request.label)), shell_quote(m_request.source.string()),
                       source_name(), shell_line(argv()));
  }

  std::string source_name() const { return fixed_source_name(m_request.source); }

  std::string with_real_name(std::string_view message) const {
    return replace_all(message, source_name() + ":", display_path(m_request.source) + ":");
  }

  Strings argv() const {
    if (m_is_executable) {
      return compile_command(m_compiler.program, m_request.source,
                             merge_flags(flags_for_lone_executable(), m_request.flags));
    }
    const FlagList statistics = flags_to_dump_statistics(k_statistics_name);
    return compile_command(m_compiler.program, m_request.source,
                           m_request.dispatches == Dispatches::counted
                             ? merge_flags(statistics, m_request.flags)
                             : m_request.flags);
  }

  Result<std::string> cache_key() const {
    Hasher key;
    key.field(m_request.dispatches == Dispatches::counted ? "module 2" : "uncounted module 1")
      .field(m_compiler.identity)
      .field(source_name())
      .fields(m_request.flags.words());
    key.field(TRY(m_env.cache.digest(m_request.source)));
    for (const fs::path& path : paths_read_by(m_request.flags)) {
      // A flag may name a folder that also holds our own, ever-changing files.
      for (const fs::path& file : users_files_at(path)) {
        key.field(file.string()).field(TRY(m_env.cache.digest(file)));
      }
    }
    if (flag_meaning_host(m_request.flags)) {
      key.field(cpu_identity());
    }
    return key.finish();
  }

  // Whether the failure may be cached. Only an error that the compiler diagnoses is sure to recur; a linker
  // can fail because of the machine.
  static bool is_repeatable(const ProcessResult& process) {
    const Error error = diagnose(process, ToolFamily::compiler, "");
    return error.kind == ErrorKind::error && error.signature.starts_with("error: ") && process.code == 1 &&
           !contains(process.err, "Linking failed");
  }

  Result<Json> fill_entry(const fs::path& draft, const std::string& key, const std::string& file_stem) const {
    const TempFolder work = TRY(m_env.artifacts.scratch());
    const SharedLease lease = TRY(Machine::this_host().share(m_env.locks));
    const ProcessResult process = TRY(run_in(work.path()));
    if (TRY(cache_key()) != key) {
      return fail(ErrorKind::unavailable,
                  "{} or a file that a flag names changed during the compile; run again",
                  display_path(m_request.source));
    }
    if (!process.succeeded() || !find_sanitizer_reports(process.err).empty()) {
      if (!is_repeatable(process)) {
        return failure(process);
      }
      TRY(write_file(draft / k_log_name, process.err));
      return Json(Json::Object{{"refused", true}});
    }
    if (m_is_executable ? size_of(work / k_module_name) == 0 : !inspect_module(work / k_module_name)) {
      return bad_input("iree-compile succeeded but wrote no module; remove flags that change its output, "
                       "such as --compile-to");
    }
    TRY(move_file(work / k_module_name, draft / k_module_name));
    if (std::ranges::any_of(m_request.flags, is_dump_flag) && !process.err.empty()) {
      const std::string name = fmt::format("logs/{}.{}.dump", file_stem, key.substr(0, 8));
      TRY(m_env.out.write(name, process.err));
    }
    return compilation_to_json(compilation_of(process, work.path()));
  }

  // The structured binding stops compiling if Compilation gains a member, so none is forgotten. The module's
  // size is filled in when it is loaded.
  Compilation compilation_of(const ProcessResult& process, const fs::path& folder) const {
    Compilation compilation;
    auto& [cached, time, peak_rss_bytes, module_bytes, module_parts, dispatch_count, copy_count,
           diagnostics] = compilation;
    time = process.wall;
    peak_rss_bytes = process.peak_rss;
    const fs::path file = folder / statistics_file_of(m_request.flags).value_or(k_statistics_name);
    const Json statistics = parse_json(read_file(file).value_or("")).value_or(Json());
    dispatch_count = execution_count(statistics, "dispatch-count");
    copy_count = execution_count(statistics, "copy-count");
    diagnostics = compiler_diagnostics(process.err);
    return compilation;
  }

  const CompileRequest& m_request;
  const Compiler& m_compiler;
  Env& m_env;
  bool m_is_executable;
};

} // namespace

Result<Module> load_module(const fs::path& file, Store& store) {
  ModuleContents contents = TRY(inspect_module(file));
  const std::string sha256 = TRY(store.digest(file));
  return Module{file,
                sha256,
                std::move(contents.functions),
                {.module_bytes = size_of(file), .module_parts = std::move(contents.parts)},
                contents.has_assertions};
}

Result<Module> compile(const CompileRequest& request, Env& env, CaseLog& log) {
  return TRY(CompilerRun::of(request, env)).module(log);
}

Result<fs::path> stored_source(const std::string& text, Env& env) {
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    TRY(write_file(draft / k_source_name, text));
    return Json();
  };
  return TRY(env.artifacts.find_or_make(Section::generated, hash_text(text), make)).folder / k_source_name;
}

Result<Compilation> measure_compile(const CompileRequest& request, const ExclusiveLease& host, Env& env) {
  TRY(host.renew());
  return TRY(CompilerRun::of(request, env)).run_past_cache();
}

Result<CompilerOutput> run_compiler(const CompileRequest& request, Env& env) {
  const SharedLease host = TRY(Machine::this_host().share(env.locks));
  return TRY(CompilerRun::of(request, env)).run_for_output();
}

} // namespace paceline
