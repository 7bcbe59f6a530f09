#include "plan/selection.hpp"

#include "iree/flags/compiler_flags.hpp"

#include <set>

namespace paceline {
namespace {

bool admits(const Strings& wanted, std::string_view name) {
  return wanted.empty() || has(wanted, name);
}

class CaseMaker {
public:
  CaseMaker(const Suite& suite, const Flags& extra)
    : m_suite(suite), m_extra(extra), m_targets(all_targets(suite)), m_devices(all_devices(suite)) {}

  Result<std::vector<Case>> make_all() {
    TRY(check_count());
    for (const Benchmark& benchmark : benchmarks()) {
      for (const Model& model : m_suite.models) {
        if (admits(benchmark.models, model.name)) {
          add_cases(benchmark, model);
        }
      }
    }
    return std::move(m_cases);
  }

private:
  std::vector<Benchmark> benchmarks() const {
    return m_suite.benchmarks.empty() ? std::vector<Benchmark>(1) : m_suite.benchmarks;
  }

  // Three short lists can multiply to more cases than memory holds.
  Result<> check_count() const {
    constexpr std::size_t k_most_cases = 1'000'000;
    std::size_t count = 0;
    for (const Benchmark& benchmark : benchmarks()) {
      const std::size_t models = benchmark.models.empty() ? m_suite.models.size() : benchmark.models.size();
      for (const DeviceSpec* device : devices_for(benchmark)) {
        count += models * targets_for(benchmark, Model(), *device).size();
        if (count > k_most_cases) {
          return bad_input("the suite makes more than a million cases, which is the limit; list the wanted "
                           "ones in [[benchmarks]]");
        }
      }
    }
    return {};
  }

  std::vector<const DeviceSpec*> devices_for(const Benchmark& benchmark) const {
    const Strings declared = m_suite.devices.empty() ? Strings{"local"} : names_in(m_suite.devices);
    std::vector<const DeviceSpec*> devices;
    for (const std::string& name : benchmark.devices.empty() ? declared : benchmark.devices) {
      devices.push_back(find_named(m_devices, name));
    }
    return devices;
  }

  Strings targets_for(const Benchmark& benchmark, const Model& model, const DeviceSpec& device) const {
    if (Strings listed = benchmark.targets; !listed.empty()) {
      std::erase_if(listed, [&](const std::string& target) { return !admits(device.targets, target); });
      return listed;
    }
    if (is_compiled(model)) {
      return {k_prebuilt};
    }
    if (!device.targets.empty()) {
      return device.targets;
    }
    return m_suite.targets.empty() ? Strings{"cpu"} : names_in(m_suite.targets);
  }

  void add_cases(const Benchmark& benchmark, const Model& model) {
    for (const DeviceSpec* device : devices_for(benchmark)) {
      for (const std::string& target : targets_for(benchmark, model, *device)) {
        apply(benchmark, case_for(model, target, *device));
      }
    }
  }

  Case make_case(const Model& model, const std::string& target, const DeviceSpec& device) const {
    Case made{.model = model,
              .target = target,
              .device = device,
              .flags = merge_flags(merge_flags(device.flags, model.flags), m_extra)};
    made.flags.compile = compile_flags(model, target, m_extra.compile);
    made.reference_build = reference_build(made);
    return made;
  }

  Case& case_for(const Model& model, const std::string& target, const DeviceSpec& device) {
    Case made = make_case(model, target, device);
    const auto [position, is_new] = m_positions.try_emplace(made.id(), m_cases.size());
    if (is_new) {
      // Limits and expectations are about the first device, so a fallback has none.
      if (const auto& other = device.fallback) {
        made.fallback = std::make_shared<const Case>(
          make_case(model, other->target.empty() || is_compiled(model) ? target : other->target,
                    *find_named(m_devices, other->device)));
      }
      m_cases.push_back(std::move(made));
    }
    return m_cases[position->second];
  }

  FlagList compile_flags(const Model& model, std::string_view target, const FlagList& extra) const {
    const Target* const found = find_named(m_targets, target);
    const FlagList of_target = merge_flags(FlagList(), found != nullptr ? found->flags : FlagList());
    return with_cpu_defaults(merge_flags(merge_flags(of_target, model.flags.compile), extra));
  }

  std::optional<ReferenceBuild> reference_build(const Case& spec) const {
    const std::string& target = spec.model.reference.target;
    if (target.empty()) {
      return std::nullopt;
    }
    // Flags from the command line are what is being tested, except those that decide the function's types.
    ReferenceBuild build{compile_flags(spec.model, target, type_flags_among(m_extra.compile)), spec.device};
    const bool is_for_host = flag_meaning_host(build.flags).has_value();

    if (targets_cpu(build.flags) && (!is_cpu(spec.device) || (is_for_host && has_foreign_cpu(spec.device)) ||
                                     !admits(spec.device.targets, target))) {
      build.device = DeviceSpec{};
    }
    return build;
  }

  // Several entries may name one case: presets add up, and a later limit or expectation wins.
  static void apply(const Benchmark& benchmark, Case& spec) {
    append(spec.presets, benchmark.presets);
    for (const Limit& limit : benchmark.limits) {
      std::erase_if(spec.limits, [&](const Limit& other) { return other.metric == limit.metric; });
      spec.limits.push_back(limit);
    }
    spec.xfail = benchmark.xfail ? benchmark.xfail : spec.xfail;
    spec.skip = benchmark.skip ? benchmark.skip : spec.skip;
  }

  const Suite& m_suite;
  const Flags& m_extra;
  std::vector<Target> m_targets;
  std::vector<DeviceSpec> m_devices;
  std::vector<Case> m_cases;
  std::map<std::string, std::size_t> m_positions; // by id
};

Result<> check_all_known(std::string_view noun, const Strings& names, const Strings& known) {
  for (const std::string& name : names) {
    if (!has(known, name)) {
      return bad_input("--{0}: no case has the {0} '{1}'{2}", noun, name, suggest(name, known));
    }
  }
  return {};
}

bool is_selected(const Case& spec, const Selection& selection) {
  const auto any_of = [](const Strings& entries, const auto& matches) {
    return entries.empty() || std::ranges::any_of(entries, matches);
  };
  return admits(selection.models, spec.model.name) && admits(selection.targets, spec.target) &&
         admits(selection.devices, spec.device.name) &&
         any_of(selection.presets, [&](const std::string& preset) { return has(spec.presets, preset); }) &&
         passes_filters(selection.filters, spec.id());
}

// Of the chosen presets that hold the case, the one that traces most decides.
TraceLevel trace_level(const Case& spec, const std::vector<Preset>& presets, const Strings& chosen) {
  std::optional<TraceLevel> level;
  for (const Preset& preset : presets) {
    if (has(chosen, preset.name) && has(spec.presets, preset.name)) {
      level = std::max(level.value_or(TraceLevel::off), preset.trace.value_or(spec.trace));
    }
  }
  return level.value_or(spec.trace);
}

} // namespace

Result<std::vector<Case>> make_cases(const Suite& suite, const Selection& selection, const Flags& extra) {
  return select_cases(TRY(CaseMaker(suite, extra).make_all()), suite.presets, selection);
}

Result<std::vector<Case>> select_cases(std::vector<Case> cases, const std::vector<Preset>& presets,
                                       const Selection& selection) {
  const auto names_of_all = [&](const auto& name_of_one) {
    std::set<std::string> names;
    std::ranges::transform(cases, std::inserter(names, names.end()), name_of_one);
    return Strings(names.begin(), names.end());
  };
  TRY(check_all_known("preset", selection.presets, names_in(presets)));
  TRY(check_all_known("model", selection.models,
                      names_of_all([](const Case& spec) { return spec.model.name; })));
  TRY(check_all_known("target", selection.targets, names_of_all(&Case::target)));
  TRY(check_all_known("device", selection.devices,
                      names_of_all([](const Case& spec) { return spec.device.name; })));

  std::erase_if(cases, [&](const Case& spec) { return !is_selected(spec, selection); });
  for (Case& spec : cases) {
    spec.trace = trace_level(spec, presets, selection.presets);
  }
  return cases;
}

} // namespace paceline
