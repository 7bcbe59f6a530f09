#include "experiments/fault/cause/cure.hpp"

#include "base/parallel.hpp"
#include "experiments/flag_search.hpp"
#include "iree/flags/compiler_flags.hpp"

namespace paceline {
namespace {

// Switches that turn off one optimization say most about the fault, so they come before those that merely
// avoid it.
std::vector<Candidate> candidates_for(const Inquest& inquest, const FlagList& users_flags) {
  const Recipe& recipe = inquest.bad.recipe;
  std::vector<Switch> switches =
    switches_for({.driver = recipe.device.driver, .kernels = inquest.fault.kernels, .runs = false});
  const auto others = std::ranges::stable_partition(switches, &Switch::turns_off);
  const auto adding = [](const Switch& one) { return Candidate{.added = {one}}; };
  std::vector<Candidate> candidates;
  for (const Flag& flag : users_flags) {
    candidates.push_back(adding({{flag.text()}}));
  }
  std::transform(switches.begin(), others.begin(), std::back_inserter(candidates), adding);
  const FlagList needed = target_flags_among(recipe.flags.compile);
  for (const Flag& flag : recipe.flags.compile) {
    if (!needed.contains(flag)) {
      candidates.push_back({.undone = {flag.text()}});
    }
  }
  if (!inquest.symptom.timeout) { // for a hang, each try could take the whole timeout
    std::ranges::transform(others, std::back_inserter(candidates), adding);
  }
  return candidates;
}

Recipe recipe_with(const Candidate& candidate, Recipe recipe) {
  recipe.flags = flags_with(candidate, {}, recipe.flags);
  recipe.title =
    fmt::format("a build with{} {}", candidate.undone.empty() ? "" : "out", join(candidate.flags(), " "));
  return recipe;
}

} // namespace

std::optional<Recipe> find_cure(const Inquest& inquest, const Excerpt& reproducer,
                                const FlagList& users_flags, const PassesWith& passes_with,
                                std::vector<Experiment>& tried) {
  Workbench& bench = inquest.bench;
  std::vector<Candidate> candidates = candidates_for(inquest, users_flags);
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return recipe_with(candidate, inquest.bad.recipe).flags == inquest.bad.recipe.flags;
  });
  std::optional<Recipe> first_right;
  for (auto rest = std::span(candidates); !rest.empty() && !bench.is_out_of_time();) {
    const auto batch = rest.first(std::min(rest.size(), bench.env().settings.jobs));
    rest = rest.subspan(batch.size());
    std::vector<Sign> signs(batch.size(), Sign::absent);
    parallel_for(batch.size(), batch.size(), [&](std::size_t index) {
      // A race or uninitialized memory can give the right result by chance, so one good run is not enough.
      constexpr int k_times = 4;
      for (int time = 0; time < k_times && signs[index] == Sign::absent; ++time) {
        signs[index] =
          bench.look_for(inquest.symptom, recipe_with(batch[index], inquest.bad.recipe), reproducer);
      }
    });
    for (std::size_t i = 0; i < batch.size() && !bench.is_out_of_time(); ++i) {
      Recipe recipe = recipe_with(batch[i], inquest.bad.recipe);
      Experiment experiment{batch[i].description()};
      if (signs[i] != Sign::absent) {
        experiment.reason = signs[i] == Sign::shows ? "does not cure the reproducer" : "fails in another way";
      } else if (passes_with(recipe.flags.compile)) {
        experiment.restored = 1;
      } else {
        experiment.reason = "cures the reproducer, but was not shown to cure the model";
        first_right = first_right.value_or(recipe);
      }
      inquest.report(
        fmt::format("{}: {}", experiment.change, experiment.restored ? "cures it" : experiment.reason));
      tried.push_back(experiment);
      if (experiment.restored) {
        inquest.fault.cure = {batch[i].flags(), !batch[i].undone.empty()};
        return recipe;
      }
    }
  }
  return first_right;
}

} // namespace paceline
