#pragma once

#include "stages/execute/module_runner.hpp"

namespace paceline {

// Calls the function once, and brings back the results that are `wanted`.
Result<Outputs> produce_outputs(ModuleRunner& runner, const std::vector<bool>& wanted);

// What outputs are held to, and how they are spoken of.
struct OutputRule {
  std::string function;
  std::string reference; // where the right outputs come from
  Tolerance tolerance;
};

struct OutputCheck {
  Checked checked;
  std::optional<Error> mismatch;
};

// Compares where both have a tensor. The verdict adds to that of an `earlier` check.
OutputCheck check_outputs(const Outputs& actual, const Outputs& expected, const OutputRule& rule,
                          const Verification& earlier = {});

// The same against values as a model gives them. Fails if they cannot be checked.
Result<OutputCheck> check_against_values(const Outputs& actual, const std::vector<Value>& values,
                                         const OutputRule& rule, const Verification& earlier = {});

} // namespace paceline
