#include "stages/measure/contender.hpp"

#include "base/hash.hpp"
#include "iree/flags/flag_files.hpp"
#include "record/bundle.hpp"
#include "stages/measure/measure.hpp"

#include <list>

namespace paceline {
namespace {

bool compile_alike(const CaseRun& one, const CaseRun& other) {
  const auto what_counts = [](const Setup& setup) {
    return std::tuple(setup.compiler_sha256, setup.source_sha256, setup.flags, setup.module_sha256);
  };
  return what_counts(one.setup()) == what_counts(other.setup());
}

bool run_alike(const CaseRun& one, const CaseRun& other, Metric metric) {
  const auto have_same = [&](fs::path Runtime::* tool) { return one.runtime.*tool == other.runtime.*tool; };
  const bool are_wheels = is_transparent(one.runtime) && is_transparent(other.runtime);
  if ((!are_wheels && !have_same(&Runtime::benchmark_module)) ||
      (metric == Metric::kernel_time && !have_same(&Runtime::traced_benchmark_module))) {
    return false;
  }
  const auto what_counts = [](const CaseRun& run) {
    const Case& spec = run.spec();
    const PreparedCase& made = run.prepared;
    return std::tuple(made.module.sha256, made.call.function, made.call.sha256, run.runtime_sha256,
                      merge_flags(spec.flags.run, spec.flags.benchmark), spec.device.driver,
                      spec.device.transport, spec.device.kernel_zone, spec.device.warmup, spec.device.before,
                      spec.device.after);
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

bool Contender::check_against(const Contender& base, const std::string& name, Authority authority) {
  if (!m_run.is_alive()) {
    return false;
  }
  if (base.m_run.prepared.call.sha256 != m_run.prepared.call.sha256) {
    const std::string why =
      fmt::format("its inputs or parameters differ from those of {}, so the outputs are not compared", name);
    m_run.log.warn(why);
    if (Verification& verification = m_run.checked.verification; !verification.reference) {
      verification.reason = why;
    }
    return true;
  }
  return verify_against_case(m_run, m_outputs, base.m_run, base.m_outputs,
                             output_rule_of(m_run, name, authority))
    .has_value();
}

bool Contender::is_identical_to(const Contender& other, Metric metric) const {
  return phase_of(metric) == Phase::compile ? compile_alike(m_run, other.m_run)
                                            : run_alike(m_run, other.m_run, metric);
}

std::optional<std::string> Contender::fingerprint(Metric metric) const {
  const Case& spec = m_run.spec();
  const Setup setup = m_run.setup();
  const std::optional<Compiler>& compiler = m_run.toolchain().compiler;
  if (phase_of(metric) == Phase::compile ? compiler && compiler->is_opaque : is_launcher(m_run.runtime)) {
    return std::nullopt;
  }
  Hasher hasher;
  hasher.field(case_to_json(spec).dump())
    .fields({setup.compiler_sha256, setup.source_sha256, setup.module_sha256, setup.inputs_sha256,
             setup.runtime_sha256});
  std::vector<fs::path> files = files_read_by(merge_flags(spec.flags.run, spec.flags.benchmark));
  files.push_back(m_run.runtime.traced_benchmark_module);
  for (const Strings& command : {spec.device.transport.wrapper, spec.device.before}) {
    files.insert(files.end(), command.begin(), command.end());
  }
  for (const fs::path& file : files) {
    hasher.field(is_file(file) ? m_run.env().cache.digest(file).value_or("") : "");
  }
  return hasher.finish();
}

Result<> Contender::calibrate() {
  const ExclusiveLease lease = TRY(reserve_machine(m_run));
  if (auto runner = std::exchange(m_runner, std::nullopt)) {
    m_meter = TRY(open_meter(m_run, std::move(*runner), lease));
  }
  return {};
}

Result<> Contender::recalibrate() {
  const ExclusiveLease lease = TRY(reserve_machine(m_run));
  return m_run.step(Stage::measure, [&] { return m_meter->recalibrate(lease); });
}

bool Contender::align(Contender& base, Contender& head, Metric metric) {
  if (!base.calibrate() || !head.calibrate()) {
    return false;
  }
  Meter& of_base = *base.m_meter;
  Meter& of_head = *head.m_meter;
  while (of_base.needs_recalibration(of_head) || of_head.needs_recalibration(of_base)) {
    if (!(of_base.needs_recalibration(of_head) ? base : head).recalibrate()) {
      return false;
    }
  }
  return head.m_run.step(Stage::measure, [&] { return Meter::align(of_base, of_head, metric); }).has_value();
}

bool Contender::together(Contender& base, Contender& head, Phase phase, const std::function<bool()>& work) {
  const auto machine_of = [&](const Contender& side) {
    return phase == Phase::compile ? Machine::this_host() : Machine(side.m_run.spec().device.transport);
  };
  // To avoid deadlock, every process takes leases in the same order, with this host last.
  std::array sides{&head, &base};
  if (machine_of(head).id() < machine_of(base).id()) {
    std::swap(sides[0], sides[1]);
  }
  std::list<ExclusiveLease> leases;
  for (Contender* side : sides) {
    if (const Machine machine = machine_of(*side);
        leases.empty() || leases.back().machine().id() != machine.id()) {
      auto lease = side->m_run.step(Stage::measure, [&] { return machine.reserve(side->m_run.env().locks); });
      if (!lease) {
        return false;
      }
      leases.push_back(std::move(*lease));
    }
    side->m_lease = &leases.back();
  }
  const bool is_done = work();
  base.m_lease = head.m_lease = nullptr;
  return is_done;
}

std::optional<Sample> Contender::sample(Metric metric) {
  const Result<Sample> taken = m_run.step(Stage::measure, [&] { return m_meter->sample(metric, *m_lease); });
  return taken ? std::optional(*taken) : std::nullopt;
}

Samplers Contender::samplers(Contender& base, Contender& head, Metric metric) {
  return {[&base, metric] { return base.sample(metric); }, [&head, metric] { return head.sample(metric); },
          [&base, &head, metric](const std::function<bool()>& take_both) {
            return together(base, head, phase_of(metric), take_both);
          }};
}

void Contender::keep_figures() {
  if (!m_meter) {
    return;
  }
  m_run.measured.latency = m_meter->latency();
  m_run.measured.kernel_time = m_meter->kernel_time();
  if (const auto lease = reserve_machine(m_run)) {
    ignore_error(measure_memory(m_run, *m_meter, *lease));
  }
}

void Contender::keep_profile() {
  if (const auto lease = reserve_machine(m_run)) {
    if (const auto taken = m_run.step(Stage::measure, [&] { return m_meter->profile_alone(*lease); })) {
      m_run.measured.profile = *taken;
    }
  }
}

std::optional<Sample> Contender::sample_profile(std::vector<CallProfile>& profiles) {
  const Result<KernelProfile> taken = m_run.step(Stage::measure, [&] { return m_meter->profile(*m_lease); });
  if (!taken) {
    return std::nullopt;
  }
  if (taken->is_whole() || profiles.empty()) {
    m_run.measured.profile = *taken;
  } else {
    m_run.log.warn("profiling ended early: " + taken->profile.reason);
  }
  if (taken->is_whole()) {
    profiles.push_back(taken->times());
  }
  return Sample{.cost = taken->cost};
}

std::optional<CallChanges> Contender::find_changes(Contender& base, Contender& head) {
  constexpr std::size_t k_pairs_beyond_budget = 6;
  constexpr std::size_t k_most_pairs = 30;
  const Settings& settings = head.m_run.env().settings;
  std::vector<CallProfile> before;
  std::vector<CallProfile> after;
  const Samplers both{[&] { return base.sample_profile(before); }, [&] { return head.sample_profile(after); },
                      std::bind_front(together, std::ref(base), std::ref(head), Phase::run)};
  PairedSampler pairs(both, {}, settings.budget, settings.seed);
  std::optional<CallChanges> changes;
  const auto has_both = [&] { return before.size() + after.size() == 2 * pairs.test().pairs(); };
  while (pairs.take_pair() && has_both()) {
    changes = changes_between(before, after, settings.threshold);
    if (changes->is_explained() || changes->pairs == k_most_pairs ||
        (changes->pairs >= k_pairs_beyond_budget && pairs.spent() >= settings.budget)) {
      break;
    }
  }
  for (auto [side, profiles] : {std::pair(&base, &before), {&head, &after}}) {
    if (std::optional<KernelProfile>& last = side->m_run.measured.profile; changes && last) {
      profiles->resize(changes->pairs);
      last->set_times(typical_profile(*profiles));
    }
  }
  if (head.m_run.spec().trace == TraceLevel::full || base.m_run.spec().trace == TraceLevel::full) {
    together(base, head, Phase::run, [&] {
      ignore_error(keep_full_trace(base.m_run, *base.m_meter, *base.m_lease));
      ignore_error(keep_full_trace(head.m_run, *head.m_meter, *head.m_lease));
      return true;
    });
  }
  return changes;
}

} // namespace paceline
