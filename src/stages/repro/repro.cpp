#include "stages/repro/repro.hpp"

#include "base/process/host.hpp"
#include "iree/compiler_tools.hpp"
#include "iree/flags/flag_files.hpp"
#include "iree/releases.hpp"
#include "iree/sanitize.hpp"
#include "record/outcome.hpp"

namespace paceline {
namespace {

Result<> write_script(const fs::path& folder, std::string_view comment, const Strings& commands) {
  const fs::path file = folder / "repro.sh";
  TRY(write_file(file, fmt::format("#!/bin/sh\n{}\nset -e\ncd \"$(dirname \"$0\")\"\n{}\n",
                                   commented("#", comment), join(commands, "\n"))));
  std::error_code ignored;
  fs::permissions(file, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add, ignored);
  return {};
}

// For pip. Empty unless the trial's tools are releases.
Strings wheels_of(const CaseRun& trial) {
  const Toolchain& tools = trial.toolchain;
  Strings wheels;
  for (const auto& [package, version] :
       {std::pair(Package::compiler, tools.compiler ? std::optional(tools.compiler->version) : std::nullopt),
        {Package::runtime, tools.runtime ? std::optional(tools.runtime->version) : std::nullopt}}) {
    if (version && !is_release(version->number)) {
      return {};
    }
    if (version) {
      wheels.push_back(fmt::format("{}=={}", package_name(package), version->number));
    }
  }
  return wheels;
}

// One trial's files, and the commands that use them.
class Repro {
public:
  Repro(const Env& env, const CaseRun& trial, fs::path folder)
    : m_env(env), m_trial(trial), m_folder(std::move(folder)) {}

  Result<> write(bool benchmarks) {
    TRY(make_folder(m_folder));
    TRY(add_compile());
    const Failure* const failure = m_trial.result.failure();
    if ((!failure || failure->stage > Stage::compile) && !m_trial.module.file.empty()) {
      TRY(add_runs(benchmarks || (failure && failure->stage >= Stage::measure)));
    }
    TRY(write_file(m_folder / "versions.txt", versions()));
    const Strings wheels = wheels_of(m_trial);
    return write_script(
      m_folder,
      fmt::format("{}{}\nIt uses the IREE tools on PATH{}", m_trial.result.id,
                  failure ? ": " + failure->message : "",
                  wheels.empty() ? "; see versions.txt" : ": pip install " + join(wheels, " ")),
      m_commands);
  }

private:
  std::string versions() const {
    const Version compiler = m_trial.toolchain.compiler.value_or(Compiler()).version;
    const Version runtime = m_trial.toolchain.runtime.value_or(Runtime()).version;
    return fmt::format("compiler: {} {}\nruntime: {} {}\nhost: {}\n", compiler.number, compiler.commit,
                       runtime.number, runtime.commit, host_label());
  }

  // Returns what the script must call the file. One that is too large to pass around stays where it is.
  Result<std::string> take(const fs::path& file, const std::string& stem) {
    constexpr std::uint64_t k_largest_copy = 1'000'000'000;
    if (size_of(file) > k_largest_copy) {
      return file.string();
    }
    std::string name = stem + file.extension().string();
    TRY(copy_one_file(file, m_folder / name));
    return name;
  }

  Result<Strings> take_files_of(const FlagList& given) {
    Strings flags = given.words();
    for (const fs::path& file : files_read_by(given)) {
      for (std::string& flag : flags) {
        if (contains(flag, file.string())) {
          flag = replace_all(flag, file.string(), TRY(take(file, fmt::format("file{}", m_flag_files++))));
        }
      }
    }
    return flags;
  }

  Result<Strings> take_values(std::vector<Value> values, std::string_view stem) {
    Strings texts;
    for (Value& value : values) {
      if (value.names_file()) {
        value.body = TRY(take(value.body, fmt::format("{}{}", stem, texts.size())));
      }
      texts.push_back(to_string(value));
    }
    return texts;
  }

  Result<> add_compile() {
    const Model& model = m_trial.spec.model;
    const std::string source = TRY(take(model.source, "model"));
    if (is_compiled(model)) {
      m_module = source;
      return {};
    }
    if (is_onnx(model)) {
      m_commands.push_back("iree-import-onnx " + shell_line(import_arguments(source, size_of(model.source),
                                                                             m_trial.spec.flags.import)));
    } else if (source != fixed_source_name(source)) {
      m_commands.push_back(shell_line({"ln", "-sf", source, fixed_source_name(source)}));
    }
    m_commands.push_back(shell_line(
      compile_command("iree-compile", source, FlagList(TRY(take_files_of(m_trial.spec.flags.compile))))));
    return {};
  }

  Result<Strings> expected_outputs() {
    if (m_trial.missed_outputs.empty()) {
      return take_values(m_trial.spec.model.expected, "expected");
    }
    Strings texts;
    for (const std::optional<Tensor>& tensor : m_trial.missed_outputs) {
      const std::string name = fmt::format("expected{}.bin", texts.size());
      if (tensor) {
        TRY(write_file(m_folder / name, tensor->bytes));
      }
      texts.push_back(
        to_string(tensor ? Value{ValueForm::raw_file, tensor->type, name} : Value{ValueForm::ignored}));
    }
    return texts;
  }

  Result<Strings> call_words() {
    const Model& model = m_trial.spec.model;
    CallArguments call{.driver = m_trial.spec.device.driver,
                       .function = m_trial.call.function,
                       .inputs = TRY(take_values(m_trial.call.inputs, "input"))};
    for (const std::string& module : model.modules) {
      call.modules.push_back(TRY(take(module, fmt::format("module{}", call.modules.size()))));
    }
    call.modules.push_back(m_module);
    for (const Parameters& parameters : model.parameters) {
      call.parameters.push_back(parameters_argument(
        parameters.scope,
        TRY(take(parameters.location, fmt::format("parameters{}", call.parameters.size())))));
    }
    Strings words = call_flags(call);
    append(words, TRY(take_files_of(m_trial.spec.flags.run)));
    return words;
  }

  Result<> add_runs(bool benchmarks) {
    const Strings call = TRY(call_words());
    Strings run = call;
    for (const std::string& output : TRY(expected_outputs())) {
      run.push_back("--expected_output=" + output);
    }
    if (const auto atol = m_trial.spec.model.tolerance.atol) {
      run.push_back(fmt::format("--expected_f32_threshold={}", *atol));
    }
    // A wheel's iree-run-module is a Python script, which would be checked too.
    const auto& preloaded = m_env.settings.preloaded;
    const std::string tool =
      preloaded.empty()
        ? "iree-run-module"
        : fmt::format(
            R"sh(tool=$(python3 -c 'import iree._runtime_libs as l; print(l.__path__[0])' 2>/dev/null)/iree-run-module || tool=iree-run-module)sh"
            "\nLD_PRELOAD={}:./{} \"$tool\"",
            preloaded.front().filename().string(), TRY(take(preloaded.back(), "keep_loaded")));
    for (const auto& [variable, options] : sanitizer_options()) {
      m_commands.push_back(commented("#", fmt::format("It ran with {}={}", variable, options)));
    }
    if (!m_trial.missed_outputs.empty()) {
      m_commands.emplace_back("# iree-run-module has a tolerance of its own, and before 3.12 it accepts a "
                              "NaN. If it passes, compare its output by eye.");
    }
    m_commands.push_back(
      fmt::format("{} {}{}", tool, shell_line(run),
                  benchmarks ? " --output_max_element_count=8 >run.txt || cat run.txt" : ""));
    if (benchmarks) {
      m_commands.push_back("iree-benchmark-module " +
                           shell_line(merge_flags(FlagList(call), m_trial.spec.flags.benchmark).words()));
    }
    return {};
  }

  const Env& m_env;
  const CaseRun& m_trial;
  fs::path m_folder;
  std::string m_module = k_module_name;
  std::size_t m_flag_files = 0;
  Strings m_commands;
};

Result<std::string> write_lone_repro(Env& env, const CaseRun& trial) {
  std::string name = "repro/" + trial.file_stem();
  TRY(Repro(env, trial, TRY(env.out.claim(name))).write(false));
  return name;
}

Result<std::string> write_pair_repro(Env& env, const CaseRun& base, const CaseRun& head) {
  std::string name = "repro/" + head.file_stem();
  const fs::path folder = TRY(env.out.claim(name));
  Strings commands;
  for (const auto& [side, variable, trial] :
       {std::tuple("base", "BASE_BIN", &base), {"head", "HEAD_BIN", &head}}) {
    TRY(Repro(env, *trial, folder / side).write(base.alive() && head.alive()));
    if (const Strings wheels = wheels_of(*trial); !wheels.empty() && wheels_of(base) != wheels_of(head)) {
      commands.push_back(fmt::format(
        R"([ -n "${0}" ] || {{ {0}=$PWD/{1}/venv/bin; python3 -m venv {1}/venv; {1}/venv/bin/pip install -q {2}; }})",
        variable, side, join(wheels, " ")));
    }
    commands.push_back(fmt::format(R"(echo "== {1}"; PATH=${{{0}:+${0}:}}$PATH sh {1}/repro.sh{2})", variable,
                                   side, trial == &base ? " || true" : ""));
  }
  TRY(write_script(folder,
                   fmt::format("{}: base, and then head.\nBASE_BIN and HEAD_BIN name folders with each "
                               "side's IREE tools. Without them, two different\n"
                               "releases are installed with pip, and otherwise PATH is used.",
                               head.result.id),
                   commands));
  return name;
}

} // namespace

void write_repro(Env& env, const CaseRun& trial, CaseResult& result, const CaseRun* base) {
  const bool has_failed =
    result.outcome() == Outcome::fail && result.failure() && result.failure()->stage != Stage::fetch;
  if (trial.interrupted || !(has_failed || has_gated(result, Verdict::slower))) {
    return;
  }
  const auto name =
    base != nullptr && base->alive() ? write_pair_repro(env, *base, trial) : write_lone_repro(env, trial);
  if (name) {
    result.repro = *name;
  } else {
    result.warnings.push_back("there is no repro folder: " + name.error().message);
  }
}

} // namespace paceline
