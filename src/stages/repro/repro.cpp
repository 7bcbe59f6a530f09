#include "stages/repro/repro.hpp"

#include "iree/flags/compiler_flags.hpp"
#include "iree/sanitize.hpp"
#include "record/outcome.hpp"
#include "stages/frontends/interpreter.hpp"
#include "stages/prepare/import.hpp"
#include "stages/repro/repro_folder.hpp"
#include "stages/repro/stock_build.hpp"

namespace paceline {
namespace {

// Whether a script also times a case that gets that far.
enum class Timing : std::uint8_t { if_it_failed_there, always };

// One run's files, and the commands that use them.
class Repro {
public:
  Repro(const CaseRun& run, std::string folder) : m_run(run), m_folder(run.env().out, std::move(folder)) {}

  Result<> write(Timing timing) {
    const std::string module = TRY(add_build());
    const CaseFailed* const failed = m_run.failed();
    const Stage reached = failed != nullptr ? failed->failure.stage : Stage::verify;
    if (reached > Stage::compile && !m_run.prepared.module.file.empty()) {
      TRY(add_runs(module, reached >= Stage::measure ? Timing::always : timing));
    }
    TRY(m_folder.write_versions(m_run.toolchain()));
    m_commands.insert(m_commands.begin(), hint_at_missing_tools(m_run.toolchain()));
    return m_folder.write_script(m_run.id() + (failed != nullptr ? ": " + failed->failure.message : ""),
                                 m_commands);
  }

private:
  // Adds the commands that build the module, starting from the MLIR unless the import failed. Returns the
  // module's name.
  Result<std::string> add_build() {
    const PreparedCase& made = m_run.prepared;
    const fs::path& source = made.source.file.empty() ? made.model.source : made.source.file;
    if (source.empty()) {
      return bad_input("it failed while its bundle was built, and a bundle has no sources");
    }
    Flags flags = m_run.spec().flags;
    ImportRequest request{.source = source, .bytes = size_of(source), .flags = flags.import};
    if (const Frontend* const frontend = frontend_for(source.string());
        frontend != nullptr && frontend->is_checkpoint) { // it stays with its other files
      request.input_types = TRY(types_to_export_for(made.model.inputs, m_run.env().artifacts));
    } else {
      request.source = TRY(m_folder.take(source, "model"));
    }
    if (is_imported_by_script(source.string())) {
      const fs::path scripts = TRY(scripts_folder(m_run.env().artifacts));
      for (const EmbeddedFile& script : frontend_scripts()) {
        TRY(m_folder.take(scripts / script.name, "scripts/" + fs::path(script.name).stem().string()));
      }
    }
    flags.compile = TRY(placed(flags.compile, m_folder.taking()));
    if (is_lone_executable(source)) {
      flags.compile = merge_flags(flags_for_lone_executable(), flags.compile);
    }
    const StockBuild build = stock_build(request, flags.compile, "scripts");
    append(m_commands, build.commands);
    return build.module;
  }

  Result<std::string> run_module_program() {
    const std::vector<fs::path>& preloaded = m_run.env().settings.preloaded;
    if (preloaded.empty()) {
      return std::string(name_of(RuntimeTool::run_module));
    }
    // A wheel's iree-run-module is a Python launcher. The real binary is run, or the sanitizer would check
    // Python too.
    m_commands.emplace_back(
      R"sh(tool=$(python3 -c 'import iree._runtime_libs as l; print(l.__path__[0])' 2>/dev/null)/iree-run-module || tool=iree-run-module)sh");
    const std::string keep_loaded = TRY(m_folder.take(preloaded.back(), "keep_loaded"));
    return fmt::format(R"(env LD_PRELOAD={}:./{} "$tool")", preloaded.front().filename().string(),
                       keep_loaded);
  }

  Result<> add_runs(const std::string& module, Timing timing) {
    ModuleCall what = m_run.module_call();
    what.module = module;
    const Missed* const missed = m_run.checked.missed.get();
    if (missed != nullptr && missed->probe) {
      what = probed(what, *missed->probe);
    }
    const Invocation invocation = TRY(placed(TRY(invocation_of(what)), m_folder.taking(module)));
    const std::vector<Value>& expected = missed != nullptr ? missed->outputs : m_run.prepared.expected.values;
    FlagList checks = flags_to_expect(TRY(placed(expected, FileRole::expected, m_folder.taking(module))));
    if (const auto atol = m_run.spec().model.tolerance.atol) {
      checks.append(Flag(fmt::format("--expected_f32_threshold={}", *atol)));
    }
    for (const auto& [variable, options] : sanitizer_options()) {
      m_commands.push_back(commented("#", fmt::format("It ran with {}={}", variable, options)));
    }
    if (!m_run.spec().device.transport.cores.empty()) {
      m_commands.emplace_back(
        "# On a machine that lacks these cores, change taskset and any --task_topology flag.");
    }
    if (what.module != module) {
      m_commands.emplace_back(
        "# The last module calls the function, once or twice, and also returns its arguments.");
    }
    if (what.call.sequence) {
      m_commands.push_back(commented("#", "The last module makes these calls: " + what.call.function));
    }
    if (missed != nullptr) {
      m_commands.emplace_back("# iree-run-module has a tolerance of its own, and before 3.12 it accepts a "
                              "NaN. If it passes, compare its output by eye.");
    }
    const std::string program = TRY(run_module_program());
    m_commands.push_back(launched_on(m_run.spec().device, program,
                                     runtime_arguments(RuntimeTool::run_module, invocation, checks)));
    if (timing == Timing::always) {
      m_commands.back() += " --output_max_element_count=8 >run.txt || cat run.txt";
      const RuntimeTool tool = RuntimeTool::benchmark_module;
      m_commands.push_back(
        launched_on(m_run.spec().device, name_of(tool), runtime_arguments(tool, invocation)));
    }
    return {};
  }

  const CaseRun& m_run;
  ReproFolder m_folder;
  Strings m_commands;
};

// People reduce a bug in its repro folder, so one that has been edited is left as it is.
std::string cleared_folder(const CaseRun& run) {
  OutputFolder& out = run.env().out;
  const std::string usual = fmt::format("{}/{}", k_repro_folder, run.log.file_stem);
  std::string name = usual;
  for (int number = 2; out.has_edits_below(name); ++number) {
    name = fmt::format("{}~{}", usual, number);
  }
  out.remove_earlier(name);
  return name;
}

Result<std::string> write_lone_repro(const CaseRun& run) {
  std::string name = cleared_folder(run);
  TRY(Repro(run, name).write(Timing::if_it_failed_there));
  return name;
}

Result<std::string> write_pair_repro(const CaseRun& base, const CaseRun& head) {
  std::string name = cleared_folder(head);
  const Timing timing = base.is_alive() && head.is_alive() ? Timing::always : Timing::if_it_failed_there;
  const bool are_other_releases = wheels_of(base.toolchain()) != wheels_of(head.toolchain());
  Strings commands;
  for (const auto& [side, variable, run] :
       {std::tuple("base", "BASE_BIN", &base), {"head", "HEAD_BIN", &head}}) {
    TRY(Repro(*run, fmt::format("{}/{}", name, side)).write(timing));
    if (const Strings wheels = wheels_of(run->toolchain()); !wheels.empty() && are_other_releases) {
      commands.push_back(fmt::format(
        R"([ -n "${0}" ] || {{ {0}=$PWD/{1}/venv/bin; python3 -m venv {1}/venv; {1}/venv/bin/pip install -q {2}; }})",
        variable, side, join(wheels, " ")));
    }
    commands.push_back(fmt::format(R"(echo "== {1}"; PATH=${{{0}:+${0}:}}$PATH sh {1}/repro.sh{2})", variable,
                                   side, run == &base ? " || true" : ""));
  }
  TRY(ReproFolder(head.env().out, name)
        .write_script(fmt::format("{}: base, and then head.\nBASE_BIN and HEAD_BIN name folders with each "
                                  "side's IREE tools. Without them, two different\n"
                                  "releases are installed with pip, and otherwise PATH is used.",
                                  head.id()),
                      commands));
  return name;
}

} // namespace

std::optional<std::string> new_repro_folder(const CaseRun& run) {
  const Result<std::string> name = write_lone_repro(run);
  return name && run.env().out.seal(*name) ? std::optional(*name) : std::nullopt;
}

void write_repro(const CaseRun& run, CaseResult& result, const CaseRun* base) {
  const bool has_failed = result.outcome() == Outcome::fail && result.failure()->stage != Stage::fetch;
  if (run.was_interrupted() || !(has_failed || has_gated(result, Verdict::slower))) {
    return;
  }
  const auto name =
    base != nullptr && base->is_alive() ? write_pair_repro(*base, run) : write_lone_repro(run);
  if (name) {
    result.repro = *name;
    ignore_error(run.env().out.seal(*name));
  } else {
    result.warnings.push_back("there is no repro folder: " + name.error().message);
  }
}

} // namespace paceline
