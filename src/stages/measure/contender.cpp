#include "stages/measure/contender.hpp"

#include "stages/shared/device_pool.hpp"

namespace paceline {

bool Contender::verify() {
  return attempt(m_env, m_trial, [&]() -> Result<> {
    ModuleRunner& runner = m_runner.emplace(TRY(ModuleRunner::open(m_env, m_trial)));
    const SharedLease lease = TRY(Machine(m_trial.spec.device.transport).share(m_env.progress));
    m_outputs = TRY(paceline::verify(m_env, m_trial, runner, true));
    return {};
  });
}

bool Contender::check_against(const Contender& base, std::string_view name) {
  return attempt(m_env, m_trial, [&]() -> Result<> {
    if (base.m_trial.result.setup.inputs_sha256 != m_trial.result.setup.inputs_sha256) {
      m_trial.warn(fmt::format(
        "its inputs or parameters differ from those of {}, so the outputs are not compared", name));
      return {};
    }
    Verification& verification = m_trial.result.verification;
    const std::optional<std::string> earlier = verification.reference;
    TRY(check_outputs(m_trial, m_outputs, base.m_outputs, name));
    if (earlier && earlier != verification.reference) {
      verification.reference = fmt::format("{} and {}", *earlier, name);
    }
    return {};
  });
}

bool Contender::is_identical_to(const Contender& other, Metric metric) const {
  const auto what_compiles = [](const CaseRun& trial) {
    const Setup& setup = trial.result.setup;
    return std::tie(setup.compiler_sha256, setup.source_sha256, setup.flags, setup.module_sha256);
  };
  const auto what_runs = [](const CaseRun& trial) {
    const Setup& setup = trial.result.setup;
    return std::tie(setup.module_sha256, setup.runtime_sha256, setup.run_flags, setup.function,
                    setup.inputs_sha256, setup.driver, trial.spec.device.transport,
                    trial.spec.device.kernel_zone);
  };
  return phase_of(metric) == Phase::compile ? what_compiles(m_trial) == what_compiles(other.m_trial)
                                            : what_runs(m_trial) == what_runs(other.m_trial);
}

bool Contender::alone_on_host(const std::function<Result<>()>& work) {
  return attempt(m_env, m_trial, [&]() -> Result<> {
    const ExclusiveLease lease = TRY(Machine(m_trial.spec.device.transport).reserve(m_env.progress));
    return work();
  });
}

bool Contender::align(Contender& base, Contender& head, Metric metric) {
  const auto calibrate = [](Contender& side) {
    return side.alone_on_host([&]() -> Result<> {
      if (side.m_runner) {
        side.m_meter = TRY(Meter::open(side.m_env, side.m_trial, std::move(*side.m_runner)));
        side.m_runner.reset();
      }
      return {};
    });
  };
  return calibrate(base) && calibrate(head) && attempt(head.m_env, head.m_trial, [&] {
           return Meter::align(*base.m_meter, *head.m_meter, metric);
         });
}

Sampler Contender::sampler(Metric metric) {
  return [this, metric] {
    std::optional<Sample> sample;
    alone_on_host([&]() -> Result<> {
      // An exact value is free, but a duel that can never be decided must still run out of budget.
      sample =
        is_exact(metric) ? Sample{TRY(exact_value(m_trial, metric)), 10ms} : TRY(m_meter->sample(metric));
      return {};
    });
    return sample;
  };
}

void Contender::record_latency() {
  if (m_meter) {
    m_meter->record_latency();
  }
}

void Contender::record_kernels(Contender& base, Contender& head) {
  // One process differs from the next by as much as a small regression, so a quick model gets several.
  constexpr int k_most_rounds = 15;
  const auto deadline = Clock::now() + 500ms;
  for (int round = 0; round < k_most_rounds && Clock::now() < deadline; ++round) {
    for (Contender* side : {&base, &head}) {
      side->alone_on_host([&] { return side->m_meter->record_kernels(); });
    }
  }
  for (Contender* side : {&base, &head}) {
    if (side->m_trial.spec.trace == TraceLevel::full) {
      side->alone_on_host([&] { return side->m_meter->record_full_trace(); });
    }
  }
}

} // namespace paceline
