#include "legacy/artifacts.hpp"

#include "base/interrupt.hpp"
#include "stages/prepare/prepare.hpp"

namespace paceline {
namespace {

// A suite's own locations are kept, where they name what was compiled.
Case with_findings(Case planned, const CaseRun& trial) {
  Model& model = planned.model;
  if (model.generator) {
    model.parameters = trial.spec.model.parameters;
  }
  if (model.generator || is_onnx(model)) {
    model.source = trial.spec.model.source;
  }
  model.function = trial.call.function;
  model.inputs = trial.call.inputs;
  return planned;
}

Result<> copy_artifacts(const Case& spec, const CaseRun& trial, LegacyKind kind, const fs::path& folder) {
  const fs::path source = folder / legacy_source_name(spec.model.name, spec.model.source);
  if (source != trial.spec.model.source) {
    TRY(copy_one_file(trial.spec.model.source, source));
  }
  return copy_one_file(trial.module.file,
                       folder / legacy_module_folder(legacy_module_name(spec, kind)) / k_legacy_module_file);
}

} // namespace

bool needs_preparing(const Case& spec) {
  const Model& model = spec.model;
  return model.generator || is_onnx(model) || model.function.empty() || model.inputs.empty() ||
         !std::ranges::all_of(model.inputs, &Value::has_type);
}

Result<std::vector<Case>> build_legacy_artifacts(Env& env, std::vector<CaseRun>& trials, LegacyKind kind,
                                                 const fs::path& folder) {
  std::vector<Case> cases;
  for (CaseRun& trial : trials) {
    Case& spec = trial.spec;
    cases.push_back(spec);
    spec.trace = TraceLevel::off;
    spec.reference_build.reset();
    spec.model.reference = {};
    if (!folder.empty()) {
      const fs::path own = folder / legacy_module_folder(legacy_module_name(spec, kind));
      TRY(make_folder(own));
      remove_tree(own / k_legacy_module_file); // an old module must not stand in for one that fails
      spec.flags.compile =
        FlagList(with_placeholder(legacy_compile_flags(spec, kind), k_legacy_module_dir, own.string()));
    }
  }
  prepare_all(env, trials, Devices::ignore);
  TRY(check_interrupt());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    attempt(env, trials[i], [&]() -> Result<> {
      cases[i] = with_findings(cases[i], trials[i]);
      TRY(check_exportable(cases[i], kind));
      return folder.empty() ? Result<>() : copy_artifacts(cases[i], trials[i], kind, folder);
    });
  }
  return cases;
}

} // namespace paceline
