#include "workflows/build.hpp"

#include "base/interrupt.hpp"
#include "iree/compiler_tools.hpp"
#include "record/outcome.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/repro.hpp"

namespace paceline {
namespace {

// Files are named by their content, so that cases share them.
Result<> pack(Env& env, std::string& location) {
  const std::string name = fmt::format("files/{}{}", TRY(env.cache.digest(location)).substr(0, 20),
                                       fs::path(location).extension().string());
  if (const fs::path copy = TRY(env.out.claim(name)); size_of(copy) != size_of(location) || !is_file(copy)) {
    TRY(copy_one_file(location, copy));
  }
  location = name;
  return {};
}

Result<> pack_case(Env& env, const CaseRun& trial, Case& spec) {
  spec.model.source = trial.module.file.string();
  TRY(for_each_location(
    spec.model, [&](std::string_view /*role*/, std::string& location) { return pack(env, location); }));
  if (spec.reference_build && trial.reference_module) {
    spec.reference_build->module = trial.reference_module->file.string();
    TRY(pack(env, spec.reference_build->module));
  }
  return {};
}

} // namespace

std::vector<Case> build_cases(Env& env, std::vector<CaseRun>& trials, const ResultSink& sink) {
  prepare_all(env, trials, Devices::ignore);
  std::vector<Case> cases;
  for (CaseRun& trial : trials) {
    if (interrupt_signal() != 0) {
      break;
    }
    Case spec = trial.spec;
    if (!attempt(env, trial, [&] { return pack_case(env, trial, spec); })) {
      spec.model = {.name = spec.model.name, .source = k_module_name};
      spec.reference_build.reset();
      if (spec.xfail && trial.result.failure()) {
        apply_expectation(trial.result, *spec.xfail);
      }
    }
    write_repro(env, trial, trial.result);
    sink(cases.size(), trial.result);
    cases.push_back(std::move(spec));
  }
  return cases;
}

CaseRun resume_built(Case spec, Toolchain toolchain, const CaseResult& built) {
  CaseRun trial(std::move(spec), std::move(toolchain));
  CaseResult& result = trial.result;
  result.status = built.status;
  result.compile = built.compile;
  result.setup.flags = built.setup.flags;
  result.setup.source_sha256 = built.setup.source_sha256;
  result.setup.compiler_sha256 = built.setup.compiler_sha256;
  if (result.failure()) {
    result.failure()->log.reset(); // it is in the bundle, not in this run's folder
  }
  if (result.compile) {
    result.compile->cached = true; // this run did not compile it
  }
  return trial;
}

} // namespace paceline
