#pragma once

#include "mlir/declaration.hpp"
#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// A call whose inputs are only named so far.
struct ChosenCall {
  Call call;
  std::vector<Argument> arguments;
};

// Chooses the function, and the inputs that were not given.
Result<ChosenCall> choose_call(const Case& spec, const LocalModel& local, const ImportedSource& source,
                               const Module& module, Env& env);

// Makes the inputs, and checks them against the signature before anything runs.
Result<Call> bind(const Model& model, const ChosenCall& chosen, Env& env);

// The outputs that the model gives, if it has one for each result of the call.
Result<Expectation> bind_expected(const Model& model, const LocalModel& local, const Call& call, Env& env);

} // namespace paceline
