#include "workflows/bisect.hpp"

#include "base/enum.hpp"
#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/process/host.hpp"
#include "diagnose/crash.hpp"
#include "experiments/version_search.hpp"
#include "record/bundle.hpp"
#include "record/comparison.hpp"
#include "record/record_json.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/repro.hpp"
#include "workflows/explain_later.hpp"

#include <bit>

namespace paceline {
namespace {

std::string headline_of(const CaseFailed& failed) {
  return shorten(first_line(failed.failure.message), 200);
}

// "iree-compile: model.mlir:3" for "iree-compile: model.mlir:3:8: error: ...".
std::string line_objected_to(const Failure& failure) {
  const auto parts = split_once(first_line(failure.message), ": error: ");
  return parts && failure.stage == Stage::compile
           ? std::string(parts->first.substr(0, parts->first.rfind(':')))
           : "";
}

// Builds and runs the case on each version, when that version is first needed.
class Versions {
public:
  Versions(const BisectRequest& request, Env& env) : m_request(request), m_env(env) {}

  Contender& contender(std::size_t version) {
    if (!m_tried.contains(version)) {
      set_up(version);
    }
    return m_tried.at(version).contender;
  }

  Contender& contender(const std::string& name) {
    const Strings& names = m_request.versions;
    return contender(static_cast<std::size_t>(std::ranges::find(names, name) - names.begin()));
  }

  VersionState state_of(std::size_t version) {
    using enum VersionState::Kind;
    CaseRun& run = contender(version).run();
    for (const auto& [other, tried] : m_tried) {
      run.blame_compiler_if_parsed_by(tried.run, tried.run.label());
    }
    const CaseFailed* const failed = run.failed();
    if (failed == nullptr) {
      return {.reason = run.checked.coverage.doubt.value_or("")};
    }
    const Failure& failure = failed->failure;
    const VersionState::Kind kind = failure.kind == ErrorKind::mismatch ? wrong : broken;
    return {failed->kind == CaseFailed::Kind::error ? unusable : kind,
            fmt::format("{} {}", name_of(failure.stage), without_stack(failure.signature)),
            headline_of(*failed),
            kind == wrong && m_tried.at(version).has_no_expectation,
            line_objected_to(failure),
            run.could_not_parse()};
  }

  std::optional<std::string> fingerprint_of(std::size_t version) {
    return contender(version).fingerprint(metric());
  }

  bool are_identical(std::size_t base, std::size_t head) {
    return contender(base).is_identical_to(contender(head), metric()) && !is_exact(metric());
  }

  std::optional<Samplers> samplers_of(std::size_t base, std::size_t head) {
    if (!Contender::align(contender(base), contender(head), metric())) {
      return std::nullopt;
    }
    return Contender::samplers(contender(base), contender(head), metric());
  }

private:
  struct Tried {
    Tried(Env& env, CaseStart start) : run(env, std::move(start)) {}

    CaseRun run;
    Contender contender{run};
    bool has_no_expectation = false; // so it is held to another version
  };

  Metric metric() const { return m_request.settings.metric.value_or(Metric::latency); }

  void set_up(std::size_t version) {
    const std::string& name = m_request.versions[version];
    m_env.progress.working_on(name);
    const Result<Toolchain> toolchain = m_request.spec.skip ? Toolchain() : m_request.toolchain_of(name);
    const CaseStart start{
      .spec = m_request.spec, .toolchain = toolchain.value_or(Toolchain()), .label = name};
    auto& [run, contender, has_no_expectation] = m_tried.try_emplace(version, m_env, start).first->second;
    if (!toolchain) {
      run.fail_in(Stage::fetch, toolchain.error());
    }
    // Without expected outputs, those of the first version that works are the reference. A sequence
    // seldom has all of them.
    if (prepare(run) && contender.verify() &&
        (run.checked.verification.status == VerificationStatus::unchecked || run.prepared.call.sequence)) {
      has_no_expectation = true;
      if (m_first_working != nullptr) {
        contender.check_against(*m_first_working, m_first_working->run().label(), Authority::none);
      } else {
        m_first_working = &contender;
      }
    }
    std::string state = run.is_alive() ? "built, and runs" : "skipped";
    if (const CaseFailed* const failed = run.failed()) {
      state = headline_of(*failed);
    }
    m_env.progress.step_done(fmt::format("{}: {}", name, state));
  }

  const BisectRequest& m_request;
  Env& m_env;
  std::map<std::size_t, Tried> m_tried;
  const Contender* m_first_working = nullptr;
};

// The cache key of a search's comparisons, which only the same search on the same CPU may reuse. Each
// comparison is also keyed by the fingerprints of its two versions.
std::string memory_key(const BisectRequest& request, const Settings& chosen) {
  const std::optional<Metric>& metric = request.settings.metric;
  return Hasher()
    .field("bisect 2")
    .field(case_to_json(request.spec).dump())
    .fields(request.versions)
    .field(cpu_identity())
    .field(fmt::format("{} {} {} {}", metric ? name_of(*metric) : "", chosen.threshold, chosen.margin,
                       chosen.budget.count()))
    .finish();
}

// Saves each decision in the cache under `key`, and resumes from those that are there.
Bisection search_versions(const BisectRequest& request, Versions& versions, const std::string& key,
                          Env& env) {
  Search search{
    .versions = request.versions,
    .metric = request.settings.metric,
    .rule = {env.settings.threshold, env.settings.margin},
    .budget = env.settings.budget,
    .seed = env.settings.seed,
    .state_of = std::bind_front(&Versions::state_of, &versions),
    .are_identical = std::bind_front(&Versions::are_identical, &versions),
    .samplers_of = std::bind_front(&Versions::samplers_of, &versions),
    .fingerprint_of = std::bind_front(&Versions::fingerprint_of, &versions),
  };
  if (const auto earlier = env.cache.find(Section::notes, key)) {
    search.decided = comparisons_from_json(earlier->facts).value_or(search.decided);
  }
  search.on_reuse = [&](const std::string& base, const std::string& head) {
    env.progress.note(fmt::format("resuming an interrupted search: {} against {} is decided", head, base));
  };
  search.on_decision = [&] {
    ignore_error(env.cache.make(
      Section::notes, key, [&](const fs::path& /*folder*/) { return comparisons_to_json(search.decided); }));
  };
  return request.settings.scan ? scan_versions(search) : bisect_versions(search);
}

// Fails if fewer than two versions could be tried, or if no change was found and a version could not be
// measured.
Result<> check_answered(const Bisection& found, Versions& versions) {
  const bool has_too_few =
    std::ranges::count(found.steps, Mark::skipped, &BisectStep::mark) + 2 > std::ssize(found.steps);
  for (const BisectStep& step : found.steps) {
    const CaseFailed* const failed = versions.contender(step.version).run().failed();
    if (failed == nullptr) {
      continue;
    }
    const Failure& failure = failed->failure;
    if ((has_too_few && step.mark == Mark::skipped) ||
        (found.changes.empty() && failure.stage == Stage::measure)) {
      return fail(failure.kind == ErrorKind::bad_input ? failure.kind : ErrorKind::unavailable,
                  "{} cannot be tried: {}", step.version, failure.message);
    }
  }
  return {};
}

// A version whose outputs were not really checked may hide a change, or its true start.
Strings unchecked_outputs(const Bisection& found, Versions& versions, const std::string& newest) {
  Strings warnings;
  for (const BisectStep& step : found.steps) {
    const CaseRun& run = versions.contender(step.version).run();
    const Verification verification = run.result().verification;
    const bool matters = run.checked.coverage.doubt || (found.changes.empty() && step.version == newest);
    if (matters && verification.reference && verification.reason) {
      warnings.push_back(fmt::format("{}: {}", step.version, *verification.reason));
    }
  }
  return warnings;
}

Toolchains toolchains_of(const Contender& base, const Contender& head) {
  return {toolchain_record_of(base.run().toolchain()), toolchain_record_of(head.run().toolchain())};
}

std::optional<std::string> commits_url(const Contender& before, const Contender& after) {
  const std::string first = toolchain_record_of(before.run().toolchain()).commit;
  const std::string last = toolchain_record_of(after.run().toolchain()).commit;
  if (first.empty() || last.empty() || first == last) {
    return std::nullopt;
  }
  return fmt::format("https://github.com/iree-org/iree/compare/{}...{}", first.substr(0, 12),
                     last.substr(0, 12));
}

CaseResult describe_change(Contender& before, Contender& after, const BisectChange& change,
                           const BisectStep& step, const BisectSettings& settings) {
  const CaseRun& head = after.run();
  const CaseRun& base = before.run();
  const bool is_timed = step.comparison && base.is_alive() && head.is_alive();
  std::optional<CallChanges> changes;
  if (is_timed && Contender::align(before, after, Metric::latency) && head.spec().trace != TraceLevel::off) {
    changes = Contender::find_changes(before, after);
  }
  before.keep_figures();
  after.keep_figures();
  CaseResult result = head.result();
  result.id = change.case_id;
  std::vector<Comparison> measured;
  if (step.comparison && !is_exact(step.comparison->metric)) {
    measured = {*step.comparison};
  }
  attach_base(result, base.result(), measured, toolchains_of(before, after),
              settings.metric ? std::vector{*settings.metric} : std::vector<Metric>());
  attach_call_changes(result, std::move(changes));
  write_repro(head, result, &base);
  return result;
}

} // namespace

Result<> bisect_case(const BisectRequest& request, Env& env, Record& record, const ResultSink& sink) {
  const BisectSettings& settings = request.settings;
  const std::size_t count = request.versions.size();
  env.progress.begin(
    settings.scan ? "scanning" : "bisecting",
    settings.scan ? count
                  : std::min<std::size_t>(count, 2 + static_cast<std::size_t>(std::bit_width(count - 2))));
  Versions versions(request, env);
  Contender& oldest = versions.contender(request.versions.front());
  if (oldest.run().failed() != nullptr) { // the newest version may show that the source is valid
    versions.contender(request.versions.back());
  }
  const std::string key = memory_key(request, env.settings);
  Bisection& found = record.bisect.emplace(search_versions(request, versions, key, env));
  if (interrupt_signal() != 0) {
    found.changes.clear(); // what the interrupt cut short would pass for a skipped version
    return {};
  }
  TRY(check_answered(found, versions));
  record.toolchains = toolchains_of(oldest, versions.contender(request.versions.back()));
  append(record.warnings, unchecked_outputs(found, versions, request.versions.back()));
  ExplainLater later;
  for (std::size_t position = 0; BisectChange & change : found.changes) {
    env.progress.note(fmt::format("located: the change lies between {} and {}", change.before, change.after));
    Contender& before = versions.contender(change.before);
    Contender& after = versions.contender(change.after);
    change.commits_url = commits_url(before, after);
    change.case_id =
      settings.scan ? fmt::format("{}@{}", request.spec.id(), change.after) : request.spec.id();
    const BisectStep& step = *std::ranges::find(found.steps, change.after, &BisectStep::version);
    const CaseResult result = describe_change(before, after, change, step, settings);
    if (interrupt_signal() != 0) {
      return {};
    }
    if (settings.explain.enabled && needs_explaining(before.run(), after.run(), result)) {
      later.add(position, result, [&](CaseResult& own) { explain(before, after, own, settings.explain); });
    }
    sink(position++, result);
  }
  if (settings.explain.enabled && later.is_empty()) {
    env.progress.note("no version is worse than the one before, so there is nothing to explain; "
                      "`paceline run --iree VERSION --explain` locates the fault of one version");
  }
  later.explain_all(request.before_explaining, sink);
  if (interrupt_signal() == 0) {
    remove_tree(env.cache.folder_of(Section::notes, key));
  }
  return {};
}

} // namespace paceline
