#include "stages/shared/case_run.hpp"

#include "plan/hub.hpp"
#include "record/outcome.hpp"

namespace paceline {

CaseRun::CaseRun(Env& env, CaseStart start)
  : m_env(&env), m_start(std::move(start)), m_id(m_start.spec.id()) {
  log.file_stem = file_stem_of(m_id, label());
  if (auto& built = m_start.built) {
    if (Failure* const failure = built->failure()) {
      failure->log.reset(); // it is in the bundle, not in this run's folder
    }
    if (built->compile) {
      built->compile->cached = true; // this run did not compile it
    }
    m_status = built->status;
  } else if (spec().skip) {
    m_status = CaseSkipped{};
  }
}

void CaseRun::use_compile_flags(FlagList own, FlagList of_reference) {
  m_start.spec.flags.compile = std::move(own);
  if (auto& reference = m_start.spec.reference_build) {
    reference->flags = std::move(of_reference);
  }
}

void CaseRun::end_with(Stage stage, Error& error) {
  // A generator inherits the token, and may well print its environment when it fails.
  if (const auto token = hub_token()) {
    for (std::string* text : {&error.message, &error.signature, &error.tool_output}) {
      *text = replace_all(*text, *token, "***");
    }
  }
  if (error.kind == ErrorKind::bad_source) {
    error.kind = ErrorKind::bad_input;
    m_parse_error =
      stage == Stage::compile ? std::optional(std::string(first_line(error.message))) : std::nullopt;
  }
  if (const std::string& place = spec().model.place; error.kind == ErrorKind::bad_input && !place.empty()) {
    error.message = fmt::format("{}: {}", place, error.message);
  }
  m_was_interrupted = error.kind == ErrorKind::interrupted;
  CaseFailed failed = failed_with(stage, error);
  if (const std::string name = fmt::format("logs/{}.log", log.file_stem);
      !error.tool_output.empty() && m_env->out.write(name, error.tool_output)) {
    failed.failure.log = name;
  }
  m_status = std::move(failed);
}

Failed CaseRun::fail_in(Stage stage, Error error) {
  if (is_alive()) {
    end_with(stage, error);
  }
  return Failed(std::move(error));
}

Failed CaseRun::out_of_memory() {
  return fail(ErrorKind::unavailable,
              "paceline ran out of memory for this case; give it more, or the case smaller tensors");
}

void CaseRun::blame_compiler_if_parsed_by(const CaseRun& other, std::string_view name) {
  auto* const failed = std::get_if<CaseFailed>(&m_status);
  if (failed != nullptr && failed->kind == CaseFailed::Kind::error && m_parse_error &&
      !other.prepared.module.file.empty() && other.prepared.model.sha256 == prepared.model.sha256) {
    failed->kind = CaseFailed::Kind::unexpected;
    failed->failure.kind = ErrorKind::error;
    failed->failure.message = fmt::format("{}\n{} compiles this very source", *m_parse_error, name);
  }
}

Verification CaseRun::verification() const {
  Verification verification = checked.verification;
  const Effects left_out = checked.unchecked_effects.value_or(Effects());
  if ((left_out.any() || left_out.are_unknown) && verification.status == VerificationStatus::match) {
    const char* const effect =
      left_out.keeps_state ? "keeps state between calls" : "changes an argument in place";
    verification.reason = fmt::format("{}only the results of the first call were checked, and the model {}; "
                                      "`compare` and --reference TARGET check that too, given its source",
                                      verification.reason ? *verification.reason + "; " : "",
                                      left_out.any() ? effect : "may keep state");
  }
  return verification;
}

bool CaseRun::fall_back(const std::string& why) {
  if (!spec().fallback) {
    return false;
  }
  CaseStart start{.spec = *spec().fallback, .toolchain = toolchain(), .label = label()};
  start.spec.trace = spec().trace;
  CaseRun other(*m_env, std::move(start));
  other.m_id = m_id;
  other.log.file_stem = log.file_stem;
  other.log.warn(fmt::format("it did NOT run on {}, but on its fallback {}: {}", spec().device.name,
                             other.spec().device.name, why));
  *this = std::move(other);
  return true;
}

std::optional<Compilation> CaseRun::compilation() const {
  if (m_start.built && m_start.built->compile) {
    return m_start.built->compile;
  }
  return prepared.module.file.empty() ? std::nullopt : std::optional(prepared.module.compilation);
}

Setup CaseRun::setup() const {
  const Flags& flags = spec().flags;
  Setup setup{.function = prepared.call.function,
              .is_sequence = prepared.call.sequence != nullptr,
              .is_prebuilt = m_start.built || is_compiled(spec().model),
              .driver = spec().device.driver,
              .run_flags = merge_flags(flags.run, flags.benchmark).words(),
              .import_flags = flags.import,
              .source_sha256 = prepared.model.sha256,
              .module_sha256 = prepared.module.sha256,
              .inputs_sha256 = prepared.call.sha256,
              .runtime_sha256 = runtime_sha256,
              .origin = prepared.model.origin,
              .packages = prepared.source.packages,
              .import_notes = prepared.source.notes};
  for (const Value& input : prepared.call.given_inputs) {
    setup.inputs.push_back(describe_input(input));
  }
  if (const auto& built = m_start.built) { // a bundle knows what its module came from
    setup.flags = built->setup.flags;
    setup.source_sha256 = built->setup.source_sha256;
    setup.compiler_sha256 = built->setup.compiler_sha256;
    setup.origin = built->setup.origin;
    setup.packages = built->setup.packages;
    setup.import_notes = built->setup.import_notes;
  } else if (!is_compiled(spec().model)) {
    setup.flags = flags.compile.words();
    if (const auto& compiler = m_start.toolchain.compiler; compiler && !prepared.module.file.empty()) {
      setup.compiler_sha256 = compiler->identity;
    }
  }
  return setup;
}

CaseResult CaseRun::result() const {
  CaseResult result{.id = m_id,
                    .machine = m_env->settings.machine,
                    .commands = log.commands,
                    .status = m_status,
                    .reason = spec().skip,
                    .attempts = 1 + log.retries,
                    .failed_attempts = log.retries,
                    .verification = verification(),
                    .compile = compilation(),
                    .yardstick = measured.yardstick,
                    .kernel_time = measured.kernel_time,
                    .trace = measured.trace,
                    .trace_costs = measured.trace_costs,
                    .limits = measured.limits,
                    .setup = setup(),
                    .warnings = log.warnings,
                    .elapsed = m_elapsed};
  if (placement) {
    result.machine = placement->machine;
    result.device = placement->device;
  }
  if (is_on_fallback()) {
    result.measured_on = spec().id();
  }
  if (measured.latency) {
    result.latency = measured.latency->estimate;
    result.measurement = measured.latency->conditions;
    if (const auto& items = spec().model.items) {
      const Seconds call = measured.latency->estimate.median;
      result.rate = {items->count, items->unit, static_cast<double>(items->count) / call.count()};
    }
  }
  if (measured.memory) {
    Measurement& measurement = result.measurement ? *result.measurement : result.measurement.emplace();
    measurement.peak_device_bytes = measured.memory->peak_bytes;
    measurement.memory_driver = measured.memory->driver;
  }
  if (measured.profile) {
    result.profile = measured.profile->profile;
    result.kernels = measured.profile->kernels;
  }
  return result;
}

std::vector<CaseRun> start_runs(std::vector<CaseStart> starts, Env& env) {
  std::vector<CaseRun> runs;
  runs.reserve(starts.size());
  for (CaseStart& start : starts) {
    runs.emplace_back(env, std::move(start));
  }
  return runs;
}

ToolchainRecord toolchain_record_of(const Toolchain& toolchain) {
  const Version runtime = toolchain.runtime ? toolchain.runtime->version : Version{};
  const Version main = toolchain.compiler ? toolchain.compiler->version : runtime;
  return {main.number, main.commit, runtime.number, runtime.commit};
}

} // namespace paceline
