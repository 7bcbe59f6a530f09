#pragma once

#include "mlir/scan/declaration.hpp"
#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// A function of a module, with all that is known of its arguments.
struct Signature {
  ExportedFunction function;
  std::vector<Argument> slots;
  bool demotes_f64 = false;
};

// An empty `name` means the only function.
Result<Signature> signature_in(const Case& spec, const ImportedSource& source, const Module& module,
                               std::string_view name);
// The arguments of a declaration in the source, with the types that they have after a compile with these
// flags.
std::vector<Argument> arguments_in_source(std::string_view declaration, const FlagList& flags);

// Fails if a dynamic shape keeps inputs from being made up.
Result<> check_static(const Model& model, std::string_view function, const std::vector<Argument>& slots);
Result<> check_input_count(const Model& model, const Signature& signature, std::size_t count);
// `inputs` come from settle_values(), and `given` are the values that they were made from.
Result<> check_inputs(const Model& model, const Signature& signature, const std::vector<Value>& inputs,
                      const std::vector<Value>& given = {});
Result<std::string> hash_inputs(Store& store, const Call& call);

// A call whose inputs are chosen but not yet generated.
struct ChosenCall {
  Call call;
  Signature signature;
};

// Chooses the function, and the inputs that were not given.
Result<ChosenCall> choose_call(const Case& spec, const LocalModel& local, const ImportedSource& source,
                               const Module& module, Env& env);

// Makes the inputs, and checks them against the signature before anything runs.
Result<Call> bind(const Model& model, const ChosenCall& chosen, Env& env);

// The model's expected outputs. Fails unless there are none, or one for each result of the call.
Result<Expectation> bind_expected(const Model& model, const LocalModel& local, const Call& call, Env& env);

} // namespace paceline
