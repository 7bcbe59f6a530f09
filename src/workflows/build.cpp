#include "workflows/build.hpp"

#include "base/interrupt.hpp"
#include "iree/invocation.hpp"
#include "record/bundle.hpp"
#include "record/outcome.hpp"
#include "stages/prepare/call_driver.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/repro.hpp"

namespace paceline {
namespace {

Result<> pack(Env& env, std::string& location) {
  const std::string sha256 = TRY(env.cache.digest(location));
  const std::string name = packed_name(sha256, location);
  if (const fs::path copy = TRY(env.out.claim(name)); env.cache.digest(copy).value_or("") != sha256) {
    const fs::path draft = draft_beside(env.out.path() / name);
    TRY(copy_one_file(location, draft));
    TRY(move_file(draft, copy));
  }
  location = name;
  return {};
}

// The case as a bundle holds it, with the built module and the resolved call in place of the planned ones.
Result<Case> packed_case(CaseRun& run) {
  TRY(check_callable(run.prepared));
  Env& env = run.env();
  const PreparedCase& made = run.prepared;
  Case spec = run.spec();
  Model& model = spec.model;
  model.source = made.module.file.string();
  model.parameters = made.call.parameters;
  model.modules = made.call.modules;
  model.sequence = made.model.sequence;
  if (!made.call.sequence) {
    model.function = made.call.function;
    model.inputs = made.call.given_inputs;
    model.expected = made.expected.values;
  }
  TRY(for_each_location(
    model, [&](std::string_view /*role*/, std::string& location) { return pack(env, location); }));
  if (spec.reference_build && made.reference_module) {
    spec.reference_build->module = made.reference_module->file.string();
    TRY(pack(env, spec.reference_build->module));
  }
  PackedFacts& facts = spec.packed.emplace(PackedFacts{.effects = TRY(effects_of(run)),
                                                       .inputs_are_made_up = made.call.inputs_are_made_up,
                                                       .takes_any_integers = TRY(takes_any_integers(run))});
  std::optional<fs::path> driver;
  if (made.call.sequence) {
    driver = made.call.sequence->driver;
  } else if (facts.effects.any()) {
    driver = call_driver_of(run);
  }
  if (driver) {
    facts.call_driver = driver->string();
    TRY(pack(env, facts.call_driver));
  }
  return spec;
}

Case without_files(Case spec) {
  spec.model = {.name = spec.model.name, .source = k_module_name};
  spec.reference_build.reset();
  return spec;
}

} // namespace

std::vector<Case> build_cases(BuildRequest request, Env& env, const ResultSink& sink) {
  std::vector<CaseRun> runs = start_runs(std::move(request.cases), env);
  prepare_all(runs, env, Devices::ignore);
  std::vector<Case> cases;
  for (CaseRun& run : runs) {
    if (interrupt_signal() != 0) {
      break;
    }
    const Case& spec = run.spec();
    const Result<Case> packed = run.step(Stage::verify, [&] { return packed_case(run); });
    CaseResult result = run.result();
    if (spec.xfail && run.failed() != nullptr) {
      apply_expectation(result, *spec.xfail);
    }
    write_repro(run, result);
    sink(cases.size(), std::move(result));
    cases.push_back(packed ? *packed : without_files(spec));
  }
  return cases;
}

} // namespace paceline
