#include "experiments/fault/reproducer.hpp"

#include "stages/execute/outputs.hpp"
#include "stages/prepare/reprint.hpp"
#include "stages/repro/reduced.hpp"

#include <cmath>

namespace paceline {
namespace {

Result<std::vector<std::optional<TensorType>>> result_types_of(const Inquest& inquest,
                                                               const Excerpt& excerpt) {
  Workbench& bench = inquest.bench;
  const Recipe& recipe = inquest.bad.recipe;
  const ModuleCall what = bench.call_of(recipe, excerpt, TRY(bench.compile(recipe, excerpt.file)).file);
  CaseLog unread;
  ModuleRunner runner = TRY(ModuleRunner::open(what, recipe.toolchain, bench.env(), unread));
  const SharedLease lease = TRY(runner.machine().share(bench.env().locks));
  return print_result_types(runner);
}

// iree-run-module refuses an expected value whose type is not the result's, and reads a .npy file of i8 as
// si8.
Result<std::vector<Value>> expected_in_types_of_results(const Inquest& inquest, const Excerpt& excerpt) {
  std::vector<Value> values = excerpt.expected;
  auto types = result_types_of(inquest, excerpt).value_or(std::vector<std::optional<TensorType>>());
  types.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const ElementType element = types[i].value_or(values[i].type).element;
    if (element != values[i].type.element || element.numbers == Numbers::signless) {
      const Tensor tensor = with_floats_as(TRY(tensor_in(values[i])), element);
      const fs::path file = *excerpt.folder / fmt::format("expected{}.bin", i);
      TRY(write_file(file, tensor.bytes));
      values[i] = {ValueForm::raw_file, {tensor.type.shape, element}, file.string()};
    }
  }
  return values;
}

Result<> choose_check(const Inquest& inquest, const Excerpt& excerpt, ReducedCase& reduced) {
  reduced.expected = TRY(expected_in_types_of_results(inquest, excerpt));
  const Result<Returned> actual = inquest.bench.compile_and_call(inquest.bad.recipe, excerpt);
  const std::vector<Deviation> deviations =
    TRY(deviations_of(actual ? actual->values : excerpt.expected, excerpt.expected));
  if (!actual) { // time is out, and all that is known is that some result is beyond its limit
    reduced.refuses_nan = true;
    double least = k_infinity;
    for (std::size_t i = 0; i < deviations.size(); ++i) {
      const double limit = excerpt.limits[i] * deviations[i].scale;
      least = limit > 0 ? std::min(least, limit) : least;
      reduced.refuses_nan = reduced.refuses_nan && !has_nan(TRY(tensor_in(excerpt.expected[i])));
    }
    reduced.atol = std::isfinite(least) ? least : 0;
    return {};
  }
  // iree-run-module has one absolute threshold for all the results, so it is given only the worst.
  constexpr double k_plainly_off = 1e-3;
  const std::size_t worst = Complaint{.deviations = deviations}.worst();
  reduced.checked = worst;
  reduced.atol = std::min(deviations[worst].absolute / 2,
                          std::max(k_plainly_off, excerpt.limits[worst]) * deviations[worst].scale);
  reduced.refuses_nan =
    !std::isfinite(deviations[worst].absolute) && !has_nan(TRY(tensor_in(excerpt.expected[worst])));
  return {};
}

ReducedCase reduced_case(const Inquest& inquest, const Excerpt& excerpt, const Recipe& recipe) {
  ReducedCase reduced{.source = excerpt.file,
                      .toolchain = recipe.toolchain,
                      .what = inquest.bench.call_of(recipe, excerpt, k_module_name),
                      .timeout = inquest.symptom.timeout};
  if (!file_contains(excerpt.file, "parameter.named<")) {
    reduced.what.call.parameters.clear();
  }
  if (inquest.symptom.signature == "memory limit") {
    reduced.memory_limit = inquest.bench.env().settings.memory_limit;
  }
  return reduced;
}

} // namespace

Result<Excerpt> readable_excerpt(const Inquest& inquest, const ir::Piece& piece) {
  Excerpt excerpt = TRY(inquest.excerpt_of(piece));
  const Compiler compiler = inquest.bad.recipe.toolchain.compiler.value_or(Compiler());
  // If reprinting fails, the generic form still works, and is only harder to read.
  if (const auto folder = reprint(compiler, excerpt.file, Form::readable, {}, inquest.bench.env())) {
    TRY(move_file(*folder / k_module_name, excerpt.file));
  }
  return excerpt;
}

Result<> write_reproducer(const Inquest& inquest, const Excerpt& reproducer, const std::string& repro_folder,
                          const Recipe* base) {
  using enum Symptom::Kind;
  Env& env = inquest.bench.env();
  const std::string folder = repro_folder + "/reduced";
  ReducedCase reduced = reduced_case(inquest, reproducer, inquest.bad.recipe);
  switch (inquest.symptom.kind) {
  case compile_failure:
    reduced.last_step = Stage::compile;
    reduced.symptom = "Its compile fails: " + inquest.symptom.signature;
    break;
  case run_failure:
    reduced.symptom = "Its run fails: " + inquest.symptom.signature;
    break;
  case wrong_values:
    reduced.symptom = "Its output differs from " + inquest.fault.good_side.value_or("");
    TRY(choose_check(inquest, reproducer, reduced));
    break;
  case nan:
    reduced.symptom = "Its output has a NaN";
    reduced.refuses_nan = true;
    break;
  case slow_kernel:
    reduced.last_step = Stage::measure;
    reduced.expected = reproducer.expected;
    reduced.symptom = "It is slower than what base.sh times";
    break;
  }
  TRY(write_reduced(reduced, folder, "repro.sh", env));
  if (base != nullptr) {
    ReducedCase of_base = reduced_case(inquest, reproducer, *base);
    of_base.last_step = Stage::measure;
    of_base.symptom = "It is faster than what repro.sh times";
    TRY(write_reduced(of_base, folder, "base.sh", env));
  }
  inquest.fault.reproducer = folder;
  return env.out.seal(folder);
}

} // namespace paceline
