#include "stages/prepare/prepare.hpp"

#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "stages/frontends/reference.hpp"
#include "stages/prepare/bind.hpp"
#include "stages/prepare/fetch/fetch.hpp"
#include "stages/prepare/gpu_flags.hpp"
#include "stages/prepare/import.hpp"
#include "stages/prepare/preflight.hpp"
#include "stages/prepare/sequence.hpp"
#include "stages/shared/placement.hpp"

namespace paceline {
namespace {

Result<Module> main_module(const CompileRequest& request, const Model& model, Env& env, CaseLog& log) {
  return is_compiled(model) ? load_module(request.source, env.cache) : compile(request, env, log);
}

Result<Module> reference_module(CompileRequest request, const Model& model, const ReferenceBuild& build,
                                Env& env, CaseLog& log) {
  if (!build.module.empty()) {
    return load_module(build.module, env.cache);
  }
  request.flags = build.flags;
  request.label = fmt::format("{}/{}", model.name, model.reference.target);
  return at(fmt::format("the reference target {}", model.reference.target), compile(request, env, log));
}

// A module whose kernels refer to their sources, which are dumped to `sources`. If it does not compile, the
// plain module is traced.
Result<std::optional<Module>> debug_module(CompileRequest request, const std::string& sources, Env& env,
                                           CaseLog& log) {
  request.flags =
    merge_flags(request.flags, flags_to_dump_kernel_sources(TRY(env.out.claim_folder(sources))));
  Result<Module> module = compile(request, env, log);
  TRY(check_interrupt());
  if (!module) {
    log.warn("the trace has no kernel sources: " + module.error().message);
    return std::nullopt;
  }
  return std::optional(std::move(*module));
}

Result<Expectation> expectation_of(const Model& model, const LocalModel& local, const Call& call, Env& env) {
  Expectation given = TRY(bind_expected(model, local, call, env));
  if (model.reference.runtime.empty()) {
    return given;
  }
  if (is_compiled(model) && !given.values.empty()) { // a bundle has that runtime's outputs, and not its model
    const ReferenceRuntime* const runtime = runtime_named(model.reference.runtime);
    given.origin = runtime != nullptr ? runtime->title : model.reference.runtime;
    return given;
  }
  TRY(check_reads(model.reference, local.source.string()));
  return reference_outputs(local, call, env);
}

Result<> bind_call(CaseRun& run) {
  const Case& spec = run.spec();
  PreparedCase& made = run.prepared;
  if (!spec.model.sequence.empty()) {
    BoundSequence bound = TRY(run.step(Stage::run, [&] { return bind_sequence(run); }));
    made.call = std::move(bound.call);
    made.expected = std::move(bound.expected);
    return {};
  }
  Env& env = run.env();
  const ChosenCall chosen =
    TRY(run.step(Stage::run, [&] { return choose_call(spec, made.model, made.source, made.module, env); }));
  made.call = chosen.call; // so that the record names the inputs even if they are refused
  made.call = TRY(run.step(Stage::run, [&] { return bind(spec.model, chosen, env); }));
  made.expected =
    TRY(run.step(Stage::verify, [&] { return expectation_of(spec.model, made.model, made.call, env); }));
  return {};
}

std::string compile_summary(const CaseRun& run) {
  const Compilation& compilation = run.prepared.module.compilation;
  if (!compilation.time || compilation.cached) {
    return {};
  }
  return fmt::format("{}: compiled in {}", run.id(),
                     format_duration(std::chrono::duration_cast<Duration>(*compilation.time)));
}

} // namespace

CompileRequest compile_request_of(const CaseRun& run) {
  const Case& spec = run.spec();
  return {.compiler = run.toolchain().compiler,
          .source = run.prepared.source.file,
          .flags = spec.flags.compile,
          .label = spec.own_id.empty() ? fmt::format("{}/{}", spec.model.name, spec.target) : spec.own_id,
          .deadline = run.deadline()};
}

Result<> prepare(CaseRun& run, Devices devices) {
  if (devices == Devices::check) {
    TRY(place_on_device(run));
  }
  PreparedCase& made = run.prepared;
  made.model = TRY(run.step(Stage::fetch, [&] { return fetch(run.spec().model, run.env()); }));
  TRY(run.step(Stage::fetch, [&] { return check_packed_files(run.spec(), run.env()); }));
  made.source = TRY(run.step(Stage::import, [&] {
    return import_source(made.model, run.spec(), run.toolchain(), run.env(), run.log);
  }));
  if (!run.seeks_compile_failure()) {
    TRY(run.step(Stage::run, [&] { return check_shapes(run.spec(), made.model, made.source); }));
  }
  if (!run.seeks_compile_failure() && devices == Devices::check) { // a mere build needs no parameters
    TRY(run.step(Stage::run, [&] { return check_parameters(run.spec(), made.model, made.source); }));
  }
  return prepare_from_source(run);
}

Result<> prepare_from_source(CaseRun& run) {
  fit_gpu_flags(run);
  Env& env = run.env();
  const Case& spec = run.spec();
  PreparedCase& made = run.prepared;
  CompileRequest request = compile_request_of(run);
  made.module = TRY(run.step(Stage::compile, [&] { return main_module(request, spec.model, env, run.log); }));
  if (!is_compiled(spec.model) && carries_its_target(made.source.file)) {
    run.log.warn(
      "its source has been compiled for a target already, so flags that choose one have no effect");
  }
  if (made.module.is_lone_executable) {
    return {};
  }
  if (spec.reference_build) {
    const ReferenceBuild& build = *spec.reference_build;
    made.reference_module = TRY(
      run.step(Stage::verify, [&] { return reference_module(request, spec.model, build, env, run.log); }));
  }
  TRY(bind_call(run));
  if (made.module.has_assertions) {
    run.log.warn("its assertions of the check dialect are not run");
  }
  if (spec.trace == TraceLevel::full && !is_compiled(spec.model)) {
    request.label = run.id() + "/debug";
    made.debug_module = TRY(run.step(
      Stage::compile, [&] { return debug_module(request, run.trace_name() + ".sources", env, run.log); }));
  }
  return {};
}

void prepare_all(std::vector<CaseRun>& runs, Env& env, Devices devices) {
  env.progress.begin("compiling", runs.size());
  parallel_for(runs.size(), env.settings.jobs, [&](std::size_t index) {
    CaseRun& run = runs[index];
    env.progress.working_on(run.id());
    ignore_error(prepare(run, devices));
    env.progress.step_done(compile_summary(run));
  });
}

} // namespace paceline
