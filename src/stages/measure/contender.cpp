#include "stages/measure/contender.hpp"

#include "stages/measure/measure.hpp"

namespace paceline {
namespace {

bool compile_alike(const CaseRun& one, const CaseRun& other) {
  const auto what_counts = [](const Setup& setup) {
    return std::tuple(setup.compiler_sha256, setup.source_sha256, setup.flags, setup.module_sha256);
  };
  return what_counts(one.setup()) == what_counts(other.setup());
}

bool run_alike(const CaseRun& one, const CaseRun& other) {
  const auto what_counts = [](const CaseRun& run) {
    const Case& spec = run.spec();
    const PreparedCase& made = run.prepared;
    return std::tuple(made.module.sha256, made.call.function, made.call.sha256, run.runtime_sha256,
                      merge_flags(spec.flags.run, spec.flags.benchmark), spec.device.driver,
                      spec.device.transport, spec.device.kernel_zone);
  };
  return what_counts(one) == what_counts(other);
}

} // namespace

Result<> Contender::call_once() {
  ModuleRunner& runner = m_runner.emplace(TRY(open_runner(m_run)));
  m_outputs = TRY(paceline::verify(m_run, runner, UncheckedOutputs::keep));
  return {};
}

bool Contender::verify() {
  return call_once().has_value();
}

bool Contender::check_against(const Contender& base, const std::string& name) {
  if (!m_run.is_alive()) {
    return false;
  }
  if (base.m_run.prepared.call.sha256 != m_run.prepared.call.sha256) {
    m_run.log.warn(
      fmt::format("its inputs or parameters differ from those of {}, so the outputs are not compared", name));
    return true;
  }
  const Verification earlier = m_run.checked.verification;
  OutputCheck check = check_outputs(m_outputs, base.m_outputs, output_rule_of(m_run, name), earlier);
  if (auto& reference = check.checked.verification.reference;
      !check.mismatch && earlier.reference && earlier.reference != reference) {
    reference = fmt::format("{} and {}", *earlier.reference, name);
  }
  return accept_check(m_run, std::move(check)).has_value();
}

bool Contender::is_identical_to(const Contender& other, Metric metric) const {
  return phase_of(metric) == Phase::compile ? compile_alike(m_run, other.m_run)
                                            : run_alike(m_run, other.m_run);
}

Result<> Contender::calibrate() {
  const ExclusiveLease lease = TRY(reserve_machine(m_run));
  if (auto runner = std::exchange(m_runner, std::nullopt)) {
    m_meter = TRY(open_meter(m_run, std::move(*runner), lease));
  }
  return {};
}

bool Contender::align(Contender& base, Contender& head, Metric metric) {
  return base.calibrate() && head.calibrate() &&
         head.m_run.step(Stage::measure, [&] { return Meter::align(*base.m_meter, *head.m_meter, metric); });
}

Result<Sample> Contender::sample(Metric metric) {
  const ExclusiveLease lease = TRY(reserve_machine(m_run));
  return m_run.step(Stage::measure, [&] { return m_meter->sample(metric, lease); });
}

Sampler Contender::sampler(Metric metric) {
  return [this, metric] {
    const Result<Sample> taken = sample(metric);
    return taken ? std::optional(*taken) : std::nullopt;
  };
}

void Contender::keep_times() {
  if (m_meter) {
    m_run.measured.latency = m_meter->latency();
    m_run.measured.kernel_time = m_meter->kernel_time();
  }
}

Result<> Contender::alone(Result<> (*work)(CaseRun&, Meter&, const ExclusiveLease&)) {
  const ExclusiveLease lease = TRY(reserve_machine(m_run));
  return work(m_run, *m_meter, lease);
}

void Contender::measure_kernels(Contender& base, Contender& head) {
  // One process differs from the next by as much as a small regression, so a quick model gets several.
  constexpr int k_most_rounds = 15;
  const auto deadline = Clock::now() + 500ms;
  for (int round = 0; round < k_most_rounds && Clock::now() < deadline; ++round) {
    ignore_error(base.alone(paceline::measure_kernels));
    ignore_error(head.alone(paceline::measure_kernels));
  }
  ignore_error(base.alone(keep_full_trace));
  ignore_error(head.alone(keep_full_trace));
}

} // namespace paceline
