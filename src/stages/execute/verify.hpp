#pragma once

#include "stages/execute/module_runner.hpp"

namespace paceline {

// One for each result of the function; nothing for one that was not wanted or is not a tensor.
using Outputs = std::vector<std::optional<Tensor>>;

// Calls the function once, and brings back the results that are `wanted`.
Result<Outputs> produce_outputs(ModuleRunner& runner, CaseRun& trial, const std::vector<bool>& wanted);

// Compares where both have a tensor, and records the verdict. `reference` names where `expected` came from.
Result<> check_outputs(CaseRun& trial, const Outputs& actual, const Outputs& expected,
                       std::string_view reference);

// Calls the function once, and checks its results against whatever the model says they must be.
// Returns those that it checked. If it checks none, it returns all if `wants_outputs`, and else none.
Result<Outputs> verify(Env& env, CaseRun& trial, ModuleRunner& runner, bool wants_outputs = false);

} // namespace paceline
