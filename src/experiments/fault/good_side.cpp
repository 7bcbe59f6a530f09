#include "experiments/fault/good_side.hpp"

#include "experiments/fault/layers.hpp"
#include "experiments/fault/symptom.hpp"
#include "experiments/switches.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "mlir/pairing.hpp"
#include "stages/execute/verify.hpp"
#include "stages/frontends/reference.hpp"

namespace paceline {
namespace {

using Recipes = std::vector<std::function<Result<Recipe>()>>;

std::optional<std::vector<Value>> inputs_of(const Specimen& specimen) {
  std::vector<Value> inputs;
  for (ir::NodeId id = 0;
       id < specimen.graph.nodes.size() && specimen.graph.nodes[id].role == ir::Role::argument; ++id) {
    if (!specimen.values.at.contains({id, 0})) {
      return std::nullopt;
    }
    inputs.push_back(specimen.values.at.at({id, 0}));
  }
  return inputs;
}

// `file` is the good side's own source.
Result<> adopt(Inquest& inquest, const Recipe& recipe, const fs::path& file, bool has_other_source) {
  Specimen& bad = inquest.bad;
  const bool reads_alike = !has_other_source && recipe.toolchain.compiler && bad.recipe.toolchain.compiler &&
                           recipe.toolchain.compiler->identity == bad.recipe.toolchain.compiler->identity;
  const auto source = reads_alike ? bad.source : TRY(print_source(inquest.bench, recipe, file));
  Specimen twin = TRY(specimen_of(recipe, source, bad.function, inputs_of(bad)));
  auto places = TRY(ir::places_in(twin.graph, bad.graph));
  if (inquest.symptom.kind != Symptom::Kind::compile_failure) {
    twin.values.add(TRY(twin.observe(twin.watched(), inquest.bench)));
    inquest.report("captured the intermediate values of " + recipe.title);
  }
  for (ir::NodeId id = 0; id < places.size(); ++id) {
    for (const std::size_t index : bad.graph.nodes[id].outputs) {
      if (const auto place = places[id]; place && twin.values.at.contains({*place, index})) {
        bad.values.at[{id, index}] = twin.values.at.at({*place, index});
      }
    }
  }
  inquest.good = {recipe.title, std::move(twin), std::move(places), has_other_source};
  return {};
}

Result<> adopt_runtime(Inquest& inquest, const ReferenceRuntime& runtime) {
  inquest.bad.values.add(TRY(values_from_runtime(inquest)));
  inquest.good = {std::string(runtime.title)};
  inquest.report("captured the intermediate values of " + inquest.good->title);
  return {};
}

// Whether the outputs are within the case's tolerance, or at least far closer to the expected ones than the
// bad side's.
Result<bool> are_as_expected(const Inquest& inquest, const std::vector<Value>& outputs) {
  if (!inquest.complaint) {
    return true;
  }
  const Complaint& complaint = *inquest.complaint;
  for (std::size_t i = 0; i < std::min(outputs.size(), complaint.expected.size()); ++i) {
    if (complaint.expected[i].form == ValueForm::ignored) {
      continue;
    }
    const double error = TRY(deviations_of({outputs[i]}, {complaint.expected[i]})).front().relative();
    if (!TRY(is_tolerated(inquest.run, outputs[i], complaint.expected[i])) &&
        k_beyond_rounding * error >= std::min(complaint.error(), 1.0)) {
      return false;
    }
  }
  return true;
}

Recipe on_this_cpu(const Recipe& recipe, std::string title, const FlagList& flags) {
  return {std::move(title),
          recipe.toolchain,
          {.compile = with_cpu_defaults(merge_flags(type_flags_among(recipe.flags.compile), flags))},
          {.driver = "local-sync"},
          recipe.parameters,
          recipe.modules};
}

// The builds that are most like the bad side come first.
Recipes other_builds(const Recipe& bad, Env& env) {
  std::vector recipes{with_default_flags(bad)};
  if (!is_cpu(bad.device)) {
    recipes.push_back(on_this_cpu(bad, "a build for the CPU", {}));
  }
  for (const Switch& one : switches_for({.driver = bad.device.driver})) {
    if (one.turns_off) {
      recipes.push_back(with_flags(bad, FlagList(one.flags)));
      recipes.back().title = "a build with " + join(one.flags, " ");
    }
  }
  recipes.push_back(on_vmvx(bad));
  Recipes builds;
  for (const Recipe& recipe : recipes) {
    if (recipe.flags != bad.flags) {
      builds.emplace_back([recipe] { return recipe; });
    }
  }
  append(builds, other_releases(bad, env));
  return builds;
}

Result<bool> search_good_side(Inquest& inquest) {
  const PreparedCase& made = inquest.run.prepared;
  if (const ReferenceRuntime* const runtime = runtime_with_layers(made.model)) {
    const auto outputs = reference_outputs(made.model, made.call, inquest.bench.env());
    if (outputs && TRY(are_as_expected(inquest, outputs->values)) && adopt_runtime(inquest, *runtime)) {
      return true;
    }
  }
  const Excerpt model{.file = made.source.file,
                      .function = inquest.bad.function,
                      .result_count = inquest.bad.graph.returned.size(),
                      .inputs = inputs_of(inquest.bad).value_or(made.call.inputs)};
  for (const auto& build : other_builds(inquest.bad.recipe, inquest.bench.env())) {
    if (inquest.bench.is_out_of_time()) {
      break;
    }
    const Result<Recipe> recipe = build();
    if (!recipe) {
      continue;
    }
    const Result<Returned> returned = inquest.bench.compile_and_call(*recipe, model);
    const bool is_good = returned && TRY(are_as_expected(inquest, returned->values));
    inquest.report(fmt::format("{} is {}", recipe->title, is_good ? "right" : "no better"));
    if (is_good && adopt(inquest, *recipe, made.source.file, false)) {
      return true;
    }
  }
  return false;
}

} // namespace

Result<bool> find_good_side(Inquest& inquest, const CaseRun* base) {
  const CaseRun& run = inquest.run;
  const bool only_compiles = inquest.symptom.kind == Symptom::Kind::compile_failure;
  if (base != nullptr && !is_compiled(base->spec().model) &&
      (only_compiles || base->prepared.call.sha256 == run.prepared.call.sha256)) {
    TRY(at(base->label(), adopt(inquest, recipe_of(*base, base->label()), base->prepared.source.file,
                                base->prepared.model.sha256 != run.prepared.model.sha256)));
    return true;
  }
  if (only_compiles) {
    return false;
  }
  if (const ReferenceRuntime* const runtime = runtime_with_layers(run.prepared.model);
      runtime != nullptr && !run.spec().model.reference.runtime.empty()) {
    TRY(adopt_runtime(inquest, *runtime));
    return true;
  }
  if (const auto& build = run.spec().reference_build) {
    Recipe recipe = recipe_of(run, "the target " + run.spec().model.reference.target);
    recipe.flags = {.compile = build->flags, .run = run_flags_of_reference(run.spec(), *build)};
    recipe.device = build->device;
    if (recipe.flags.compile != inquest.bad.recipe.flags.compile ||
        recipe.device.name != run.spec().device.name) {
      TRY(at(recipe.title, adopt(inquest, recipe, run.prepared.source.file, false)));
      return true;
    }
  }
  // A hang gets no search, since each build that also hangs would use up much of the budget.
  return inquest.symptom.timeout ? false : search_good_side(inquest);
}

Sign look_on_good_side(const Inquest& inquest, const ir::Piece& piece) {
  if (!inquest.good || !inquest.good->twin) {
    return Sign::unknown;
  }
  const Specimen& twin = *inquest.good->twin;
  const auto placed = [&places = inquest.good->places](const ir::Nodes& nodes) {
    ir::Nodes theirs;
    for (const ir::NodeId id : nodes) {
      if (const auto place = places[id]) {
        theirs.push_back(*place);
      }
    }
    std::ranges::sort(theirs);
    return theirs;
  };
  const ir::Cut made = twin.cut(
    piece_with(twin.flow_for(inquest.symptom.kind), placed(piece.operations), placed(piece.results)));
  Result<Excerpt> excerpt = twin.excerpt_of(made, inquest.bench);
  const Result<Excerpt> ours = inquest.excerpt_of(piece);
  if (!excerpt || !ours || excerpt->result_count != ours->result_count) {
    return Sign::unknown;
  }
  excerpt->limits = ours->limits;
  return inquest.bench.look_for(inquest.symptom, twin.recipe, *excerpt);
}

Recipes other_releases(const Recipe& recipe, Env& env) {
  Recipes builds;
  // These releases are far enough apart that few bugs are in all of them.
  for (const std::string release : {k_tested_release, "3.11.0", "3.7.0"}) {
    if (recipe.toolchain.compiler.value_or(Compiler()).version.number == release) {
      continue;
    }
    builds.emplace_back([recipe, release, &env]() -> Result<Recipe> {
      Recipe other = with_default_flags(recipe);
      other.title = "IREE " + release;
      other.flags.run = {};
      other.toolchain.compiler =
        TRY(find_compiler(release, env.cache, env.progress, env.settings.find_links));
      other.toolchain.runtime = TRY(find_runtime(release, env.cache, env.progress, env.settings.find_links));
      return other;
    });
  }
  return builds;
}

Recipe with_default_flags(Recipe recipe) {
  recipe.title = "a build with default flags";
  recipe.flags.compile = target_flags_among(recipe.flags.compile);
  return recipe;
}

Recipe on_vmvx(const Recipe& recipe) {
  return on_this_cpu(recipe, "a build for vmvx", flags_for_vmvx());
}

} // namespace paceline
