#include "legacy/artifacts.hpp"

#include "base/interrupt.hpp"
#include "plan/hub.hpp"
#include "stages/frontends/frontend.hpp"
#include "stages/prepare/prepare.hpp"

namespace paceline {
namespace {

bool has_made_source(const Model& model) {
  return model.generator || is_repository(model.source) || frontend_for(model.source) != nullptr;
}

// The case as the old pipeline would compile it, without references or traces.
Result<Case> case_to_build(Case spec, LegacyKind kind, const fs::path& folder) {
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
  return spec;
}

// Fills in what preparing the case found out. The suite's source location is kept if it names what was
// compiled.
Case with_findings(Case planned, const PreparedCase& made) {
  Model& model = planned.model;
  if (model.generator) {
    model.parameters = made.call.parameters;
  } else if (made.source.weights) {
    model.parameters.push_back(*made.source.weights);
  }
  if (has_made_source(model)) {
    model.source = made.source.file.string();
  }
  model.function = made.call.function;
  model.inputs = made.call.inputs;
  return planned;
}

Result<Case> export_case(const Case& planned, const PreparedCase& made, LegacyKind kind,
                         const fs::path& folder) {
  Case spec = with_findings(planned, made);
  TRY(check_exportable(spec, kind));
  if (folder.empty()) {
    return spec;
  }
  if (const fs::path source = folder / legacy_source_name(spec.model.name, spec.model.source);
      source != made.source.file) {
    TRY(copy_one_file(made.source.file, source));
  }
  TRY(copy_one_file(made.module.file,
                    folder / legacy_module_folder(legacy_module_name(spec, kind)) / k_legacy_module_file));
  return spec;
}

} // namespace

bool needs_preparing(const Case& spec) {
  const Model& model = spec.model;
  return has_made_source(model) || model.function.empty() || model.inputs.empty() ||
         !std::ranges::all_of(model.inputs, &Value::has_type);
}

Result<LegacyArtifacts> build_legacy_artifacts(const std::vector<Case>& cases, const Toolchain& toolchain,
                                               LegacyKind kind, const fs::path& folder, Env& env) {
  std::vector<CaseRun> runs;
  for (const Case& planned : cases) {
    Case spec = TRY(case_to_build(planned, kind, folder));
    runs.emplace_back(env, CaseStart{std::move(spec), toolchain});
  }
  prepare_all(runs, env, Devices::ignore);
  TRY(check_interrupt());
  LegacyArtifacts artifacts;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (const auto spec = runs[i].step(
          Stage::verify, [&] { return export_case(cases[i], runs[i].prepared, kind, folder); })) {
      artifacts.cases.push_back(*spec);
    }
    artifacts.results.push_back(runs[i].result());
  }
  return artifacts;
}

} // namespace paceline
