#include "experiments/fault/workbench.hpp"

#include "base/interrupt.hpp"
#include "diagnose/crash.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "stages/execute/outputs.hpp"
#include "stages/shared/values.hpp"

namespace paceline {

Recipe recipe_of(const CaseRun& run, std::string title) {
  Flags flags = run.spec().flags;
  flags.compile = flags.compile.only(std::not_fn(is_dump_flag));
  const Call& call = run.prepared.call;
  return {std::move(title), run.toolchain(), flags, run.spec().device, call.parameters, call.modules};
}

Recipe with_flags(Recipe recipe, const FlagList& more) {
  recipe.flags.compile = merge_flags(recipe.flags.compile, more);
  return recipe;
}

Result<Tensor> tensor_in(const Value& value) {
  return load_value(value, element_type_named("f64").value_or(ElementType()));
}

Result<std::vector<Deviation>> deviations_of(const std::vector<Value>& actual,
                                             const std::vector<Value>& right) {
  std::vector<Deviation> deviations(actual.size());
  for (std::size_t i = 0; i < std::min(actual.size(), right.size()); ++i) {
    if (actual[i].form != ValueForm::ignored && right[i].form != ValueForm::ignored) {
      deviations[i] = deviation_of(TRY(tensor_in(actual[i])), TRY(tensor_in(right[i])));
    }
  }
  return deviations;
}

bool Workbench::is_out_of_time() const {
  return interrupt_signal() != 0 || waking_time() >= m_deadline;
}

Result<std::shared_ptr<const TempFolder>> Workbench::scratch() const {
  return std::make_shared<const TempFolder>(TRY(m_env.artifacts.scratch()));
}

CompileRequest Workbench::request_for(const Recipe& recipe, const fs::path& file,
                                      const FlagList& more) const {
  return {.compiler = recipe.toolchain.compiler,
          .source = file,
          .flags = merge_flags(recipe.flags.compile, more),
          .dispatches = Dispatches::uncounted,
          .bad_source = BadSource::finding,
          .deadline = m_deadline};
}

Result<CompilerOutput> Workbench::run_compiler(const CompileRequest& request) {
  ++m_compiles;
  return paceline::run_compiler(request, m_env);
}

Result<Module> Workbench::compile(const Recipe& recipe, const fs::path& file,
                                  std::optional<Duration> timeout) {
  ++m_compiles;
  CompileRequest request = request_for(recipe, file);
  request.timeout = timeout;
  CaseLog unread;
  return paceline::compile(request, m_env, unread);
}

ModuleCall Workbench::call_of(const Recipe& recipe, const Excerpt& excerpt, const fs::path& module) const {
  return {recipe.device,
          recipe.flags,
          module,
          {.function = excerpt.function,
           .result_count = excerpt.result_count,
           .inputs = excerpt.inputs,
           .parameters = recipe.parameters,
           .modules = recipe.modules},
          m_deadline};
}

Result<Returned> Workbench::call(const ModuleCall& what, const Toolchain& toolchain,
                                 const std::vector<bool>& wanted) {
  CaseLog unread;
  ModuleRunner runner = TRY(ModuleRunner::open(what, toolchain, m_env, unread));
  Returned returned{TRY(scratch())};
  returned.values = TRY(produce_output_files(runner, wanted));
  for (Value& value : returned.values) {
    if (value.names_file()) {
      const fs::path kept = *returned.folder / fs::path(value.body).filename();
      TRY(move_file(std::exchange(value.body, kept.string()), kept));
    }
  }
  return returned;
}

Result<Returned> Workbench::compile_and_call(const Recipe& recipe, const Excerpt& excerpt) {
  const Module module = TRY(compile(recipe, excerpt.file));
  return call(call_of(recipe, excerpt, module.file), recipe.toolchain,
              std::vector(excerpt.result_count, true));
}

Result<bool> Workbench::shows(const Symptom& symptom, const Recipe& recipe, const Excerpt& excerpt) {
  using enum Symptom::Kind;
  const auto is_the_failure = [&](const auto& done) -> Result<bool> {
    if (done || (have_same_cause(done.error().signature, symptom.signature) && !is_out_of_time())) {
      return !done;
    }
    return Failed(done.error());
  };
  if (symptom.kind == compile_failure) {
    return is_the_failure(compile(recipe, excerpt.file, symptom.timeout));
  }
  if (symptom.kind == run_failure) {
    ModuleCall what = call_of(recipe, excerpt, TRY(compile(recipe, excerpt.file)).file);
    if (symptom.timeout) {
      what.deadline = std::min(m_deadline, waking_time() + *symptom.timeout);
    }
    return is_the_failure(call(what, recipe.toolchain, std::vector(excerpt.result_count, true)));
  }
  const Returned returned = TRY(compile_and_call(recipe, excerpt));
  const std::vector<Deviation> deviations = TRY(deviations_of(returned.values, excerpt.expected));
  for (std::size_t i = 0; i < deviations.size(); ++i) {
    if (symptom.kind == nan ? has_nan(TRY(tensor_in(returned.values[i])))
                            : deviations[i].relative() > excerpt.limits[i]) {
      return true;
    }
  }
  return false;
}

Sign Workbench::look_for(const Symptom& symptom, const Recipe& recipe, const Excerpt& excerpt) {
  const Result<bool> answer = shows(symptom, recipe, excerpt);
  if (!answer) {
    return Sign::unknown;
  }
  return *answer ? Sign::shows : Sign::absent;
}

} // namespace paceline
