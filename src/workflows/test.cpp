#include "workflows/test.hpp"

#include "base/hash.hpp"
#include "base/json/fields.hpp"
#include "base/parallel.hpp"
#include "formats/conformance_case.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "iree/flags/flag_files.hpp"
#include "record/outcome.hpp"
#include "stages/execute/conformance.hpp"
#include "stages/repro/repro.hpp"
#include "workflows/explain_later.hpp"

#include <numeric>

namespace paceline {
namespace {

Conformance conformance_of(const TestCase& test, const TestSettings& settings) {
  const ConformanceConfig& config = *test.config;
  Conformance conformance{.compile_only =
                            settings.skip_all_runs || config.lists(test.name, CaseList::skip_run)};
  if (settings.ignore_xfails) {
    return conformance;
  }
  if (config.lists(test.name, CaseList::compile_failures)) {
    conformance.expected_stages.push_back(Stage::compile);
  }
  if (config.lists(test.name, CaseList::run_failures) && !conformance.compile_only) {
    conformance.expected_stages.push_back(Stage::run);
  }
  if (const auto known = config.signatures.find(test.name);
      known != config.signatures.end() && !conformance.expected_stages.empty()) {
    conformance.expected_signature = known->second;
  }
  return conformance;
}

// Nothing may be written among the cases, so dumps go to the output folder.
Result<FlagList> with_dumps_moved(const FlagList& flags, const TestCase& test, OutputFolder& out) {
  FlagList moved;
  for (const Flag& flag : flags) {
    if (is_dump_flag(flag) && contains(flag.value(), test.folder.string())) {
      const fs::path folder = TRY(out.claim_folder("dumps/" + file_stem_of(test.id())));
      moved.append(flag.with_value(replace_all(flag.value(), test.folder.string(), folder.string())));
    } else {
      moved.append(flag);
    }
  }
  return moved;
}

// Paths in flags start from the case's folder, where upstream runs its tools.
Result<Case> load_case(const TestCase& test, const TestSettings& settings, OutputFolder& out) {
  Case spec{.device = settings.device, .own_id = test.id()};
  spec.model = TRY(read_conformance_case(test.folder));
  const std::string config_file = test.config->file.string();
  const FlagList compile_flags = TRY(at(config_file, resolve_flags(test.config->compile_flags, test.folder)));
  // Cases run in parallel, so a multithreaded compile only adds overhead. The module is the same.
  spec.flags.compile = TRY(with_dumps_moved(merge_flags(flags_for_one_thread(), compile_flags), test, out));
  spec.flags.run = merge_flags(TRY(at(config_file, resolve_flags(test.config->run_flags, test.folder))),
                               spec.model.flags.run);
  if (settings.flags.run.value("device")) {
    spec.flags.run.take("device");
  }
  spec.flags = merge_flags(merge_flags(spec.flags, {.run = spec.device.flags.run}), settings.flags);
  spec.device.driver.clear();
  if (std::ranges::count(spec.flags.run, "device", &Flag::name) == 1) { // several stay among the flags
    spec.device.driver = spec.flags.run.take("device").value_or("");
  }
  return spec;
}

struct Attempt {
  CaseRun run;
  CaseResult result;
};

Attempt try_once(const TestCase& test, const TestRequest& request, Env& env) {
  const TestSettings& settings = request.settings;
  const Result<Case> spec = load_case(test, settings, env.out);
  CaseRun run(env, {spec.value_or(Case{.device = settings.device, .own_id = test.id()}), request.toolchain});
  if (!spec) {
    run.fail_in(Stage::fetch, spec.error());
  }
  Conformance conformance = conformance_of(test, settings);
  if (compile_conformance_case(run) && !conformance.compile_only) {
    ignore_error(run_conformance_case(run, settings.judges));
  }
  if (!run.is_alive()) {
    for (const fs::path& file : list_folder(test.folder)) {
      conformance.bytes += size_of(file);
    }
  }
  CaseResult result = run.result();
  if (!conformance.expected_stages.empty()) {
    apply_expectation(result, conformance.expected_stages);
  }
  result.conformance = std::move(conformance);
  return {std::move(run), std::move(result)};
}

// Of several attempts, the gravest is shown.
std::tuple<bool, bool, bool> gravity_of(const CaseResult& result) {
  return {result.outcome() == Outcome::error, result.outcome() == Outcome::fail, result.failure() != nullptr};
}

void note_other_failure(CaseResult& shown, const CaseResult& other) {
  if (shown.failure() == nullptr || other.failure() == nullptr ||
      shown.failure()->signature == other.failure()->signature) {
    return;
  }
  if (const std::string warning = "another attempt failed in another way: " + other.failure()->signature;
      !has(shown.warnings, warning)) {
    shown.warnings.push_back(warning);
  }
}

// Nothing after an interrupt.
std::optional<Attempt> run_test(const TestCase& test, const TestRequest& request, Env& env) {
  if (test.config->lists(test.name, CaseList::skip_compile)) {
    return Attempt{
      CaseRun(env, {}),
      {.id = test.id(), .status = CaseSkipped{}, .reason = std::string(name_of(CaseList::skip_compile))}};
  }
  Attempt shown = try_once(test, request, env);
  std::uint64_t attempts = 1;
  std::uint64_t failures = shown.run.is_alive() ? 0 : 1;
  bool varies = false;
  Seconds elapsed = shown.result.elapsed;
  const auto wants_another = [&] {
    const Outcome outcome = shown.result.outcome();
    const bool wants_retry = outcome == Outcome::fail && !varies && attempts <= request.settings.retries;
    return !shown.run.was_interrupted() && outcome != Outcome::error &&
           (attempts < request.settings.repeat || wants_retry);
  };
  for (; wants_another(); ++attempts) {
    Attempt again = try_once(test, request, env);
    elapsed += again.result.elapsed;
    failures += again.run.is_alive() ? 0U : 1U;
    varies = varies || again.result.outcome() != shown.result.outcome();
    if (again.run.was_interrupted() || gravity_of(again.result) > gravity_of(shown.result)) {
      shown = std::move(again);
    } else {
      note_other_failure(shown.result, again.result);
    }
  }
  if (shown.run.was_interrupted()) {
    return std::nullopt;
  }
  CaseResult& result = shown.result;
  result.elapsed = elapsed;
  write_repro(shown.run, result);
  if (attempts > 1) {
    result.attempts = attempts;
    result.failed_attempts = failures;
  }
  if (result.outcome() != Outcome::error && varies) {
    mark_flaky(result);
  }
  mark_if_flaky(result);
  return shown;
}

void explain_test(CaseRun& run, CaseResult& result, const TestRequest& request) {
  const bool is_run = !result.conformance.value_or(Conformance()).compile_only;
  const Clock::time_point deadline = waking_time() + request.explain.budget;
  explain_alone(run, result, request.explain, [&](const FlagList& flags) {
    CaseStart start{.spec = run.spec(), .toolchain = run.toolchain(), .label = "cured", .deadline = deadline};
    start.spec.flags.compile = flags;
    CaseRun cured(run.env(), std::move(start));
    return compile_conformance_case(cured) &&
           (!is_run || run_conformance_case(cured, request.settings.judges));
  });
}

// Which cases failed last time, kept in the cache for each config.
class LastFailures {
public:
  explicit LastFailures(Store& cache) : m_cache(cache) {}

  bool has(const TestCase& test) { return of(*test.config).contains(test.name); }

  void note(const TestCase& test, bool has_failed) {
    const std::scoped_lock lock(m_mutex);
    if (has_failed) {
      of(*test.config).insert(test.name);
    } else {
      of(*test.config).erase(test.name);
    }
  }

  void save() {
    for (const auto& [file, names] : m_by_config) {
      ignore_error(m_cache.make(
        Section::notes, hash_text(file),
        [list = Strings(names.begin(), names.end())](const fs::path& /*folder*/) { return to_json(list); }));
    }
  }

private:
  std::set<std::string>& of(const ConformanceConfig& config) {
    const auto [names, is_new] = m_by_config.try_emplace(config.file.string());
    if (!is_new) {
      return names->second;
    }
    if (const auto entry = m_cache.find(Section::notes, hash_text(config.file.string()))) {
      std::ranges::transform(entry->facts.items(), std::inserter(names->second, names->second.end()),
                             &Json::text);
    }
    return names->second;
  }

  Store& m_cache;
  std::mutex m_mutex;
  std::map<std::string, std::set<std::string>> m_by_config;
};

} // namespace

void run_tests(const TestRequest& request, Env& env, const ResultSink& sink) {
  const std::vector<TestCase>& cases = request.cases;
  LastFailures last_failures(env.cache);
  std::vector<std::size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order,
                                [&](std::size_t position) { return last_failures.has(cases[position]); });

  constexpr std::size_t k_cases_per_sign_of_life = 100;
  ExplainLater later;
  env.progress.begin("testing", cases.size());
  parallel_for(order.size(), env.settings.jobs, [&](std::size_t step) {
    const TestCase& test = cases[order[step]];
    env.progress.working_on(test.id());
    std::optional<Attempt> attempt = run_test(test, request, env);
    if (!attempt) {
      return;
    }
    CaseResult& result = attempt->result;
    if (request.explain.enabled && needs_explaining(result)) {
      later.add(order[step], result, [&request, run = std::move(attempt->run)](CaseResult& own) mutable {
        explain_test(run, own, request);
      });
    }
    const bool is_expected = result.outcome() == Outcome::pass || result.outcome() == Outcome::xfail ||
                             result.outcome() == Outcome::skip;
    last_failures.note(test, !is_expected && result.failure());
    env.progress.step_done(!is_expected || (step + 1) % k_cases_per_sign_of_life == 0
                             ? fmt::format("{}: {}", result.id, name_of(result.outcome()))
                             : "");
    sink(order[step], std::move(result));
  });
  last_failures.save();
  later.explain_all(request.before_explaining, sink);
}

} // namespace paceline
