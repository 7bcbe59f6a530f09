#pragma once

#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// A few operations of a model, and how to tell that they go wrong.
struct ReducedCase {
  fs::path source;
  Toolchain toolchain;
  ModuleCall what;
  std::string symptom;
  Stage last_step = Stage::run;    // or `compile`, or `measure`
  std::optional<Duration> timeout; // for that step
  std::uint64_t memory_limit = 0;  // also for that step

  std::vector<Value> expected;
  std::optional<double> atol;         // without it, `expected` is not checked
  std::optional<std::size_t> checked; // if set, only this result is checked
  bool refuses_nan = false;
};

// Writes the case into `folder` below the output folder, with a script that exits 0 only once the symptom is
// gone.
Result<> write_reduced(const ReducedCase& reduced, const std::string& folder, const std::string& script,
                       Env& env);

} // namespace paceline
