#include "plan/selection.hpp"

#include "iree/flags/compiler_flags.hpp"
#include "plan/sweep.hpp"

#include <set>

namespace paceline {
namespace {

bool admits(const Strings& wanted, std::string_view name) {
  return wanted.empty() || is_named_by(wanted, name);
}

template <typename T>
std::map<std::string_view, const T*> by_name(const std::vector<T>& items) {
  std::map<std::string_view, const T*> index;
  for (const T& item : items) {
    index.emplace(item.name, &item);
  }
  return index;
}

// The names that some case has.
struct CaseNames {
  std::set<std::string> models;
  std::set<std::string> targets;
  std::set<std::string> devices;
};

// One case, as one entry of [[benchmarks]] names it.
struct Mention {
  const Benchmark& benchmark;
  const Model& model;
  const std::string& target;
  const DeviceSpec& device;

  std::string id() const { return fmt::format("{}/{}/{}", model.name, target, device.name); }
};

// A Case is expensive to build, so only the selected ones are built.
class CaseMaker {
public:
  CaseMaker(const Suite& suite, const Flags& extra)
    : m_suite(suite), m_extra(extra), m_targets(all_targets(suite)), m_devices(all_devices(suite)) {}
  CaseMaker(const CaseMaker&) = delete; // its indexes point into it
  CaseMaker& operator=(const CaseMaker&) = delete;

  CaseNames names() const {
    CaseNames names;
    for (const Benchmark& benchmark : benchmarks()) {
      for (const DeviceSpec* device : devices_for(benchmark)) {
        std::array<std::optional<bool>, 2> has_targets; // for a source, and for a module
        for (const Model* model : models_for(benchmark)) {
          std::optional<bool>& has_target = has_targets[is_compiled(*model) ? 1 : 0];
          if (!has_target) {
            const Strings targets = targets_for(benchmark, *model, *device);
            names.targets.insert(targets.begin(), targets.end());
            has_target = !targets.empty();
          }
          if (*has_target) {
            names.models.insert(model->name);
            names.devices.insert(device->name);
          }
        }
      }
    }
    return names;
  }

  // Visits every mention of each selected case.
  void for_each_selected(const Selection& selection, const std::function<void(const Mention&)>& visit) const {
    if (selection.presets.empty()) {
      for_each_named(selection, visit);
      return;
    }
    std::set<std::string> in_presets;
    for_each_named(selection, [&](const Mention& mention) {
      if (std::ranges::any_of(mention.benchmark.presets,
                              [&](const std::string& preset) { return has(selection.presets, preset); })) {
        in_presets.insert(mention.id());
      }
    });
    for_each_named(selection, [&](const Mention& mention) {
      if (in_presets.contains(mention.id())) {
        visit(mention);
      }
    });
  }

  std::vector<Case> make(const Selection& selection) {
    for_each_selected(selection,
                      [&](const Mention& mention) { apply(mention.benchmark, case_for(mention)); });
    return std::move(m_cases);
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

private:
  const std::vector<Benchmark>& benchmarks() const {
    static const std::vector<Benchmark> k_everything(1);
    return m_suite.benchmarks.empty() ? k_everything : m_suite.benchmarks;
  }

  // In the order of the suite.
  std::vector<const Model*> models_for(const Benchmark& benchmark) const {
    std::set<const Model*> models;
    for (const std::string& name : benchmark.models.empty() ? names_in(m_suite.models) : benchmark.models) {
      models.insert(m_model_index.at(name));
    }
    return {models.begin(), models.end()};
  }

  std::vector<const DeviceSpec*> devices_for(const Benchmark& benchmark) const {
    Strings names = benchmark.devices;
    if (names.empty()) {
      names = m_suite.devices.empty() ? Strings{"local"} : names_in(m_suite.devices);
    }
    std::vector<const DeviceSpec*> devices;
    devices.reserve(names.size());
    for (const std::string& name : names) {
      devices.push_back(m_device_index.at(name));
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

  // Visits the mentions that match `selection`, ignoring its presets.
  void for_each_named(const Selection& selection, const std::function<void(const Mention&)>& visit) const {
    for (const Benchmark& benchmark : benchmarks()) {
      std::vector<const DeviceSpec*> devices = devices_for(benchmark);
      std::erase_if(devices,
                    [&](const DeviceSpec* device) { return !admits(selection.devices, device->name); });
      std::vector<const Model*> models = models_for(benchmark);
      std::erase_if(models, [&](const Model* model) { return !admits(selection.models, model->name); });
      for (const Model* model : models) {
        for (const DeviceSpec* device : devices) {
          for (const std::string& target : targets_for(benchmark, *model, *device)) {
            if (const Mention mention{benchmark, *model, target, *device};
                admits(selection.targets, target) &&
                (selection.filters.empty() || passes_filters(selection.filters, mention.id()))) {
              visit(mention);
            }
          }
        }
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

  Case& case_for(const Mention& mention) {
    const auto& [benchmark, model, target, device] = mention;
    const auto [position, is_new] = m_positions.try_emplace(mention.id(), m_cases.size());
    if (is_new) {
      Case made = make_case(model, target, device);
      // Limits and expectations are about the first device, so a fallback has none.
      if (const auto& other = device.fallback) {
        made.fallback = std::make_shared<const Case>(
          make_case(model, other->target.empty() || is_compiled(model) ? target : other->target,
                    *m_device_index.at(other->device)));
      }
      m_cases.push_back(std::move(made));
    }
    return m_cases[position->second];
  }

  FlagList compile_flags(const Model& model, std::string_view target, const FlagList& extra) const {
    const auto found = m_target_index.find(target);
    const FlagList of_target =
      merge_flags(FlagList(), found != m_target_index.end() ? found->second->flags : FlagList());
    return with_cpu_defaults(merge_flags(merge_flags(of_target, model.flags.compile), extra));
  }

  std::optional<ReferenceBuild> reference_build(const Case& spec) const {
    const std::string& target = spec.model.reference.target;
    if (target.empty()) {
      return std::nullopt;
    }
    // Command-line flags are under test, so the reference gets only those that affect the function's types.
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
  std::map<std::string_view, const Model*> m_model_index = by_name(m_suite.models);
  std::map<std::string_view, const Target*> m_target_index = by_name(m_targets);
  std::map<std::string_view, const DeviceSpec*> m_device_index = by_name(m_devices);
  std::vector<Case> m_cases;
  std::map<std::string, std::size_t> m_positions; // by id
};

Result<> check_all_known(std::string_view noun, const Strings& names, const auto& known_names) {
  const Strings known = with_families({known_names.begin(), known_names.end()});
  for (const std::string& name : names) {
    if (!has(known, name)) {
      return bad_input("--{0}: no case has the {0} '{1}'{2}", noun, name, suggest(name, known));
    }
  }
  return {};
}

Result<> check_selection(const Selection& selection, const std::vector<Preset>& presets,
                         const CaseNames& names) {
  TRY(check_all_known("preset", selection.presets, names_in(presets)));
  TRY(check_all_known("model", selection.models, names.models));
  TRY(check_all_known("target", selection.targets, names.targets));
  return check_all_known("device", selection.devices, names.devices);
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

// If several chosen presets include the case, the highest trace level wins.
TraceLevel trace_level(const Case& spec, const std::vector<Preset>& presets, const Strings& chosen) {
  if (chosen.empty()) {
    return spec.trace;
  }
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
  CaseMaker maker(suite, extra);
  TRY(maker.check_count());
  TRY(check_selection(selection, suite.presets, maker.names()));
  std::vector<Case> cases = maker.make(selection);
  for (Case& spec : cases) {
    spec.trace = trace_level(spec, suite.presets, selection.presets);
  }
  return cases;
}

Strings devices_in(const Suite& suite, Selection selection) {
  selection.devices.clear();
  std::set<std::string> devices;
  CaseMaker(suite, Flags()).for_each_selected(selection, [&](const Mention& mention) {
    devices.insert(mention.device.name);
  });
  return {devices.begin(), devices.end()};
}

Strings devices_in(const std::vector<Case>& cases, Selection selection) {
  selection.devices.clear();
  std::set<std::string> devices;
  for (const Case& spec : cases) {
    if (is_selected(spec, selection)) {
      devices.insert(spec.device.name);
    }
  }
  return {devices.begin(), devices.end()};
}

Result<std::vector<Case>> select_cases(std::vector<Case> cases, const std::vector<Preset>& presets,
                                       const Selection& selection) {
  CaseNames names;
  for (const Case& spec : cases) {
    names.models.insert(spec.model.name);
    names.targets.insert(spec.target);
    names.devices.insert(spec.device.name);
  }
  TRY(check_selection(selection, presets, names));

  std::erase_if(cases, [&](const Case& spec) { return !is_selected(spec, selection); });
  for (Case& spec : cases) {
    spec.trace = trace_level(spec, presets, selection.presets);
  }
  return cases;
}

} // namespace paceline
