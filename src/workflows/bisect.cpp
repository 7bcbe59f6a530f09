#include "workflows/bisect.hpp"

#include "base/enum.hpp"
#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/process/host.hpp"
#include "experiments/version_search.hpp"
#include "record/bundle.hpp"
#include "record/comparison.hpp"
#include "record/record_json.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/repro.hpp"

#include <bit>

namespace paceline {
namespace {

// Builds and runs the case on each version, once it is asked for.
class Versions {
public:
  Versions(Env& env, const Case& spec, const BisectSettings& settings)
    : m_env(env), m_spec(spec), m_settings(settings) {}

  Contender& side(std::size_t version) {
    auto& entry = m_entries[version];
    if (!entry) {
      m_env.progress.working_on(m_settings.versions[version]);
      entry = std::make_unique<Entry>(m_env, m_spec);
      set_up(*entry, version);
      m_env.progress.step_done(fmt::format(
        "{}: {}", entry->trial.label, entry->trial.alive() ? "built, and runs" : headline(entry->trial)));
    }
    return entry->side;
  }

  VersionState state_of(std::size_t version) {
    using enum VersionState::Kind;
    const CaseRun& trial = side(version).trial();
    if (!trial.result.failure()) {
      return {};
    }
    const Failure& failure = *trial.result.failure();
    const VersionState::Kind kind = failure.kind == ErrorKind::mismatch ? wrong : broken;
    return {trial.result.outcome() == Outcome::error ? unusable : kind,
            fmt::format("{} {}", name_of(failure.stage), failure.signature), headline(trial)};
  }

  std::optional<std::pair<Sampler, Sampler>> samplers_of(std::size_t base, std::size_t head, Metric metric) {

    return Contender::align(side(base), side(head), metric)
             ? std::optional(std::pair(side(base).sampler(metric), side(head).sampler(metric)))
             : std::nullopt;
  }

private:
  struct Entry {
    Entry(Env& env, const Case& spec) : trial(spec, {}), side(env, trial) {}

    CaseRun trial;
    Contender side;
  };

  static std::string headline(const CaseRun& trial) {
    const std::string message = trial.result.failure() ? trial.result.failure()->message : "";
    return shorten(first_line(message), 200);
  }

  void set_up(Entry& entry, std::size_t version) {
    CaseRun& trial = entry.trial;
    trial.label = m_settings.versions[version];
    attempt(m_env, trial, [&]() -> Result<> {
      trial.toolchain = TRY(m_settings.toolchain_of(version));
      return {};
    });
    // Where the model does not say what is right, the first version that works does.
    if (prepare(m_env, trial) && entry.side.verify() &&
        trial.result.verification.status == VerificationStatus::unchecked) {
      if (m_first_working != nullptr) {
        entry.side.check_against(*m_first_working, m_first_working->trial().label);
      } else {
        m_first_working = &entry.side;
      }
    }
  }

  Env& m_env;
  const Case& m_spec;
  const BisectSettings& m_settings;
  std::map<std::size_t, std::unique_ptr<Entry>> m_entries;
  const Contender* m_first_working = nullptr;
};

// Comparisons may be taken over only from a search for the same thing on this host.
std::string memory_key(const Env& env, const Case& spec, const BisectSettings& settings, const Setup& first) {
  const Settings& chosen = env.settings;
  return Hasher()
    .field("bisect 1")
    .field(case_to_json(spec).dump())
    .fields(settings.versions)
    .fields(
      {first.source_sha256, first.inputs_sha256, first.compiler_sha256, first.runtime_sha256, cpu_identity()})
    .field(fmt::format("{} {} {}", settings.metric ? name_of(*settings.metric) : "", chosen.threshold,
                       chosen.margin))
    .finish();
}

CaseResult describe_change(Env& env, Contender& before, Contender& after, const BisectChange& change,
                           const BisectStep& step, const BisectSettings& settings) {
  CaseRun& head = after.trial();
  CaseRun& base = before.trial();
  const bool is_timed = step.comparison && base.alive() && head.alive();
  if (is_timed && head.spec.trace != TraceLevel::off && Contender::align(before, after, Metric::latency)) {
    Contender::record_kernels(before, after);
  }
  before.record_latency();
  after.record_latency();
  CaseResult result = head.result;
  result.id = change.case_id;
  std::vector<Comparison> measured;
  if (step.comparison && !is_exact(step.comparison->metric)) {
    measured = {*step.comparison};
  }
  attach_base(result, base.result, measured,
              {toolchain_record_of(base.toolchain), toolchain_record_of(head.toolchain)},
              settings.metric ? std::vector{*settings.metric} : std::vector<Metric>());
  attach_kernel_changes(result);
  write_repro(env, head, result, &base);
  explain(env, before, after, result, settings.explain);
  return result;
}

} // namespace

Result<> bisect_case(Env& env, const Case& spec, const BisectSettings& settings, Record& record,
                     const ResultSink& sink) {
  const std::size_t count = settings.versions.size();
  env.progress.begin(settings.scan ? "scanning" : "bisecting",
                     settings.scan ? count : std::min<std::size_t>(count, 2 + std::bit_width(count - 2)));
  Versions versions(env, spec, settings);
  const std::string key = memory_key(env, spec, settings, versions.side(0).trial().result.setup);
  Search search{
    .versions = settings.versions,
    .metric = settings.metric,
    .rule = {env.settings.threshold, env.settings.margin},
    .budget = env.settings.budget,
    .seed = env.settings.seed,
    .state_of = [&](std::size_t version) { return versions.state_of(version); },
    .are_identical =
      [&](std::size_t base, std::size_t head) {
        const Metric metric = settings.metric.value_or(Metric::latency);
        return versions.side(base).is_identical_to(versions.side(head), metric) && !is_exact(metric);
      },
    .samplers_of =
      [&](std::size_t base, std::size_t head) {
        return versions.samplers_of(base, head, settings.metric.value_or(Metric::latency));
      },
  };
  if (const auto earlier = env.cache.find(Section::notes, key)) {
    search.decided = comparisons_from_json(earlier->facts).value_or(search.decided);
    env.progress.note(fmt::format("resuming an interrupted search, with {} decided",
                                  count_of(search.decided.size(), "comparison")));
  }
  search.on_decision = [&] {
    ignore_error(env.cache.make(
      Section::notes, key, [&](const fs::path& /*folder*/) { return comparisons_to_json(search.decided); }));
  };

  Bisection& found = record.bisect.emplace(settings.scan ? scan_versions(search) : bisect_versions(search));
  if (interrupt_signal() != 0) {
    found.changes.clear(); // what the interrupt cut short would pass for a skipped version
    return {};
  }
  const auto side_named = [&](const std::string& version) -> Contender& {
    return versions.side(
      static_cast<std::size_t>(std::ranges::find(settings.versions, version) - settings.versions.begin()));
  };
  for (const BisectStep& step : found.steps) {
    // Without a change to show, a version that could not be measured leaves the question open.
    const auto failure = side_named(step.version).trial().result.failure();
    const bool is_needed =
      std::ranges::count(found.steps, Mark::skipped, &BisectStep::mark) + 2 > std::ssize(found.steps) &&
      step.mark == Mark::skipped;
    if (failure && (is_needed || (found.changes.empty() && failure->stage == Stage::measure))) {
      return fail(failure->kind == ErrorKind::bad_input ? failure->kind : ErrorKind::unavailable,
                  "{} cannot be tried: {}", step.version, failure->message);
    }
  }
  record.toolchains = {toolchain_record_of(versions.side(0).trial().toolchain),
                       toolchain_record_of(versions.side(count - 1).trial().toolchain)};
  for (std::size_t position = 0; BisectChange & change : found.changes) {
    Contender& before = side_named(change.before);
    Contender& after = side_named(change.after);
    const std::string first = toolchain_record_of(before.trial().toolchain).commit;
    const std::string last = toolchain_record_of(after.trial().toolchain).commit;
    if (!first.empty() && !last.empty() && first != last) {
      change.commits_url = fmt::format("https://github.com/iree-org/iree/compare/{}...{}",
                                       first.substr(0, 12), last.substr(0, 12));
    }
    change.case_id = settings.scan ? fmt::format("{}@{}", spec.id(), change.after) : spec.id();
    CaseResult result =
      describe_change(env, before, after, change,
                      *std::ranges::find(found.steps, change.after, &BisectStep::version), settings);
    if (interrupt_signal() != 0) {
      return {};
    }
    sink(position++, std::move(result));
  }
  remove_tree(env.cache.folder_of(Section::notes, key));
  return {};
}

} // namespace paceline
