#include "stages/shared/case_run.hpp"

#include "base/hash.hpp"
#include "record/outcome.hpp"

namespace paceline {
namespace {

std::optional<std::string> save_log(OutputFolder& out, const CaseRun& trial) {
  const std::string name = fmt::format("logs/{}.log", trial.file_stem());
  return out.write(name, trial.tool_output) ? std::optional(name) : std::nullopt;
}

} // namespace

CaseRun::CaseRun(Case planned, Toolchain tools) : spec(std::move(planned)), toolchain(std::move(tools)) {
  result.id = spec.id();
  result.setup.driver = spec.device.driver;
  result.setup.flags = is_compiled(spec.model) ? Strings{} : spec.flags.compile.words();
  result.setup.run_flags = merge_flags(spec.flags.run, spec.flags.benchmark).words();
  result.setup.import_flags = spec.flags.import;
  if (spec.skip) {
    result.status = CaseSkipped{};
    result.reason = spec.skip;
  }
}

std::string CaseRun::file_stem() const {
  constexpr std::size_t k_longest_stem = 200;
  const std::string stem =
    safe_file_name(label.empty() ? result.id : fmt::format("{}/{}", result.id, replace_all(label, ".", "_")));
  return stem.size() > k_longest_stem ? hash_text(stem) : stem;
}

void CaseRun::log_command(std::string command) {
  if (!has(result.commands, command)) {
    result.commands.push_back(std::move(command));
  }
}

void CaseRun::warn(std::string warning) {
  if (!has(result.warnings, warning)) {
    result.warnings.push_back(std::move(warning));
  }
}

Failed CaseRun::failed_process(std::string_view command, const ProcessResult& process, Error error) {
  tool_output = fmt::format("$ {}\n{}{}[{}]\n", command, process.out, process.err, describe_ending(process));
  return Failed(std::move(error));
}

bool attempt(Env& env, CaseRun& trial, const std::function<Result<>()>& stages) {
  if (!trial.alive()) {
    return false;
  }
  if (trial.result.machine.empty()) {
    trial.result.machine = env.settings.machine;
  }
  trial.tool_output.clear();
  const auto started = Clock::now();
  Result<> done = stages();
  trial.result.elapsed += Clock::now() - started;
  if (done) {
    return true;
  }
  // A generator inherits the token, and may well print its environment when it fails.
  if (const auto token = get_env("HF_TOKEN")) {
    for (std::string* text : {&done.error().message, &done.error().signature, &trial.tool_output}) {
      *text = replace_all(*text, *token, "***");
    }
  }
  trial.interrupted = done.error().kind == ErrorKind::interrupted;
  if (done.error().kind == ErrorKind::bad_input) {
    done = at(trial.spec.model.place, std::move(done));
  }
  trial.result.status = failed_with(trial.stage, done.error());
  if (trial.result.failure() && !trial.tool_output.empty()) {
    trial.result.failure()->log = save_log(env.out, trial);
  }
  return false;
}

ToolchainRecord toolchain_record_of(const Toolchain& toolchain) {
  const Version runtime = toolchain.runtime ? toolchain.runtime->version : Version{};
  const Version main = toolchain.compiler ? toolchain.compiler->version : runtime;
  return {main.number, main.commit, runtime.number, runtime.commit};
}

} // namespace paceline
