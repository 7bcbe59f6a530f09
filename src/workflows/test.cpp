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

Result<fs::path> dump_folder(Env& env, const CaseRun& trial) {
  fs::path folder = TRY(env.out.claim("dumps/" + trial.file_stem()));
  TRY(make_folder(folder));
  return folder;
}

// Fills in the trial's model and flags. Paths in flags start from the case's folder, where upstream runs its
// tools.
Result<> load(Env& env, CaseRun& trial, const TestCase& test, const TestSettings& settings) {
  Case& spec = trial.spec;
  spec.model = TRY(read_conformance_case(test.folder));
  const std::string config_file = test.config->file.string();
  // Cases run side by side, so threads within a compile only cost. The module is the same.
  const FlagList compile_flags = merge_flags(
    flags_for_one_thread(), TRY(at(config_file, resolve_flags(test.config->compile_flags, test.folder))));
  for (const Flag& flag : compile_flags) {
    if (is_dump_flag(flag) &&
        contains(flag.value(), test.folder.string())) { // nothing may be written among the cases
      spec.flags.compile.append(flag.with_value(
        replace_all(flag.value(), test.folder.string(), TRY(dump_folder(env, trial)).string())));
    } else {
      spec.flags.compile.append(flag);
    }
  }
  spec.flags.run = merge_flags(TRY(at(config_file, resolve_flags(test.config->run_flags, test.folder))),
                               spec.model.flags.run);
  if (settings.flags.run.value("device")) {
    spec.flags.run.take("device");
  }
  spec.flags = merge_flags(merge_flags(spec.flags, spec.device.flags), settings.flags);
  const bool has_one_device =
    std::ranges::count(spec.flags.run, "device", &Flag::name) == 1; // several stay among the flags
  spec.device.driver = has_one_device ? spec.flags.run.take("device").value_or("") : "";
  trial.result.setup = {
    .driver = spec.device.driver, .flags = spec.flags.compile.words(), .run_flags = spec.flags.run.words()};
  return {};
}

CaseRun try_once(Env& env, const TestCase& test, const Toolchain& toolchain, const TestSettings& settings) {
  CaseRun trial({.device = settings.device, .own_id = test.id()}, toolchain);
  Conformance conformance = conformance_of(test, settings);
  attempt(env, trial, [&]() -> Result<> {
    TRY(load(env, trial, test, settings));
    TRY(compile_conformance_case(env, trial));
    return conformance.compile_only ? Result<>() : run_conformance_case(env, trial, settings.strict);
  });
  for (const fs::path& file : trial.alive() ? std::vector<fs::path>() : list_folder(test.folder)) {
    conformance.bytes += size_of(file);
  }
  if (!conformance.expected_stages.empty()) {
    apply_expectation(trial.result, conformance.expected_stages);
  }
  trial.result.conformance = std::move(conformance);
  return trial;
}

// Of several attempts, the gravest is shown.
std::tuple<bool, bool, bool> gravity_of(const CaseResult& result) {
  return {result.outcome() == Outcome::error, result.outcome() == Outcome::fail, result.failure() != nullptr};
}

// Nothing after an interrupt.
std::optional<CaseResult> run_test(Env& env, const TestCase& test, const Toolchain& toolchain,
                                   const TestSettings& settings) {
  if (test.config->lists(test.name, CaseList::skip_compile)) {
    return CaseResult{
      .id = test.id(), .status = CaseSkipped{}, .reason = std::string(name_of(CaseList::skip_compile))};
  }
  CaseRun shown = try_once(env, test, toolchain, settings);
  std::uint64_t attempts = 1;
  std::uint64_t failures = shown.result.failure() ? 1 : 0;
  bool varies = false;
  Seconds elapsed = shown.result.elapsed;
  const auto wants_retry = [&] {
    return shown.result.outcome() == Outcome::fail && !varies && attempts <= settings.retries;
  };
  for (; !shown.interrupted && shown.result.outcome() != Outcome::error &&
         (attempts < settings.repeat || wants_retry());
       ++attempts) {
    CaseRun again = try_once(env, test, toolchain, settings);
    elapsed += again.result.elapsed;
    failures += again.result.failure() ? 1U : 0U;
    varies = varies || again.result.outcome() != shown.result.outcome();
    if (again.interrupted || gravity_of(again.result) > gravity_of(shown.result)) {
      shown = std::move(again);
    } else if (again.result.failure() && shown.result.failure() &&
               again.result.failure()->signature != shown.result.failure()->signature) {
      shown.warn("another attempt failed in another way: " + again.result.failure()->signature);
    }
  }
  if (shown.interrupted) {
    return std::nullopt;
  }
  CaseResult& result = shown.result;
  result.elapsed = elapsed;
  write_repro(env, shown, result);
  if (attempts > 1) {
    result.attempts = attempts;
    result.failed_attempts = failures;
  }
  if (result.outcome() != Outcome::error && varies) {
    mark_flaky(result);
  }
  mark_if_flaky(result);
  return std::move(result);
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
    if (const auto entry =
          is_new ? m_cache.find(Section::notes, hash_text(config.file.string())) : std::nullopt) {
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

void run_tests(Env& env, const std::vector<TestCase>& cases, const Toolchain& toolchain,
               const TestSettings& settings, const ResultSink& sink) {
  LastFailures last_failures(env.cache);
  std::vector<std::size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order,
                                [&](std::size_t position) { return last_failures.has(cases[position]); });

  constexpr std::size_t k_cases_per_sign_of_life = 100;
  env.progress.begin("testing", cases.size());
  parallel_for(order.size(), env.settings.jobs, [&](std::size_t step) {
    const TestCase& test = cases[order[step]];
    env.progress.working_on(test.id());
    std::optional<CaseResult> result = run_test(env, test, toolchain, settings);
    if (!result) {
      return;
    }
    const bool is_expected = result->outcome() == Outcome::pass || result->outcome() == Outcome::xfail ||
                             result->outcome() == Outcome::skip;
    last_failures.note(test, !is_expected && result->failure());
    env.progress.step_done(!is_expected || (step + 1) % k_cases_per_sign_of_life == 0
                             ? fmt::format("{}: {}", result->id, name_of(result->outcome()))
                             : "");
    sink(order[step], std::move(*result));
  });
  last_failures.save();
}

} // namespace paceline
