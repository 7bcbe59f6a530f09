#pragma once

#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// Works out the call: chooses the function, makes inputs that were not given, and checks the inputs against
// the signature before anything runs.
Result<Call> bind(const Case& spec, const LocalModel& local, const ImportedSource& source,
                  const Module& module, Env& env);

// The outputs that the model gives, if it has one for each result of the call.
Result<Expectation> bind_expected(const Model& model, const LocalModel& local, const Call& call, Env& env);

} // namespace paceline
