#include "stages/prepare/bind.hpp"

#include "base/hash.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "mlir/scan/declaration.hpp"
#include "plan/suite.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

Result<ExportedFunction> choose_function(const Model& model, std::string_view wanted, const fs::path& source,
                                         const std::vector<ExportedFunction>& functions) {
  const Strings names = names_in(functions);
  if (functions.empty()) {
    return bad_input("{} has no public function to call", display_path(source));
  }
  if (wanted.empty()) {
    if (functions.size() == 1) {
      return functions.front();
    }
    return bad_input("{} has {} functions; add {}", display_path(source), functions.size(),
                     model.place.empty() ? "--function=" + join(names, " or --function=")
                                         : fmt::format("function = \"{}\"", join(names, "\" or \"")));
  }
  std::string_view name = wanted.substr(wanted.starts_with('@') ? 1 : 0);
  // Kernel names mention the `$async` variant of a torch function, so users may give that. It does the same
  // work.
  if (constexpr std::string_view k_twin = "$async"; name.ends_with(k_twin)) {
    name.remove_suffix(k_twin.size());
  }
  TRY(check_known("function", name, names));
  return *find_named(functions, name);
}

bool is_f64(const Argument& slot) {
  return slot.type.element.name == "f64";
}

std::string describe(const std::vector<Argument>& slots) {
  Strings types;
  for (const Argument& slot : slots) {
    types.push_back(slot.has_type() ? to_string(slot.type) : "?");
  }
  return fmt::format("({})", join(types, ", "));
}

std::string suggested_inputs(const Model& model, const std::vector<Argument>& slots) {
  Strings inputs = example_inputs(slots);
  for (std::string& input : inputs) {
    input = model.place.empty() && input.starts_with('&') ? shell_quote(input) : input;
  }
  return model.place.empty() ? "--input=" + join(inputs, " --input=")
                             : fmt::format("inputs = [\"{}\"]", join(inputs, "\", \""));
}

std::vector<Value> one_dispatch() {
  return {{.form = ValueForm::scalar, .body = "1"}};
}

Result<std::vector<Value>> make_inputs(const Model& model, const ExportedFunction& function,
                                       const std::vector<Argument>& slots) {
  if (function.is_dispatch_benchmark) {
    return one_dispatch();
  }
  TRY(check_static(model, function.name, slots));
  std::vector<Value> inputs;
  for (const Argument& slot : slots) {
    if (!slot.has_type()) {
      return bad_input("the module does not declare the types of {}'s {}; add {}", function.name,
                       count_of(slots.size(), "argument"), suggested_inputs(model, slots));
    }
    inputs.push_back(default_input(slot));
  }
  return inputs;
}

// Why `input` cannot be passed for `slot`, and what to do; empty if it can.
std::string misfit(const Value& input, const Argument& slot, bool demotes_f64) {
  if (slot.passing == Passing::other || input.storage || input.form == ValueForm::null) {
    return {};
  }
  if (slot.passing == Passing::buffer) {
    return fmt::format("must be a bare buffer (!hal.buffer), which has an & in front, as in '{}'",
                       example_inputs({slot}).front());
  }
  const std::string wanted = to_string(slot.type);
  if (slot.passing == Passing::scalar) {
    return input.form == ValueForm::scalar
             ? ""
             : fmt::format("is a tensor, but the function takes a bare {}; write just the number", wanted);
  }
  if (input.form == ValueForm::scalar) {
    return fmt::format("is a bare number, but the function takes a tensor; write {}={}", wanted, input.body);
  }
  if (shape_fits(input.type, slot.type) && same_storage(input.type.element, slot.type.element)) {
    return {};
  }
  if (demotes_f64 && input.type.element.name == "f64" && slot.type.element.name == "f32") {
    return fmt::format("is {}, but the module takes {}: {}", to_string(input.type), wanted, advice_on_f64());
  }
  return fmt::format("is {}, but the function takes {}; {}", to_string(input.type), wanted,
                     input.form == ValueForm::npy_first ? "save the array with that shape and type"
                                                        : "give it that shape and type");
}

// Tells the user which defaults were chosen. A suite gets no note, since it would be repeated for every case.
void note_choices(const Model& model, const LocalModel& local, const ImportedSource& source, const Call& call,
                  Progress& progress) {
  Strings chosen;
  if (model.function.empty()) {
    chosen.push_back(fmt::format("the only function, {}", call.function));
  }
  if (local.inputs.empty() && !call.given_inputs.empty()) {
    chosen.push_back(source.inputs_are_examples ? "the example inputs in its file"
                                                : "the inputs " + describe_inputs(call.given_inputs));
  }
  if (!chosen.empty() && model.place.empty()) {
    progress.note(fmt::format("{}: using {}", model.name, join(chosen, ", and ")));
  }
}

} // namespace

std::vector<Argument> arguments_in_source(std::string_view declaration, const FlagList& flags) {
  std::vector<Argument> slots = parse_arguments(declaration);
  for (Argument& slot : slots) {
    if (is_f64(slot) && !keeps_f64(flags)) {
      slot.type.element = element_type_named("f32").value_or(slot.type.element);
    }
  }
  return slots;
}

Result<Signature> signature_in(const Case& spec, const ImportedSource& source, const Module& module,
                               std::string_view name) {
  Signature signature{TRY(choose_function(spec.model, name, source.file, module.functions))};
  const ExportedFunction& function = signature.function;
  const std::string in_source =
    is_compiled(spec.model) ? "" : TRY(find_declaration(source.file, function.name)).value_or("");
  signature.demotes_f64 =
    !keeps_f64(spec.flags.compile) && std::ranges::any_of(parse_arguments(in_source), is_f64);
  // Modules imported from torch or ONNX declare their tensors only in the source.
  signature.slots = function.declaration.empty() ? arguments_in_source(in_source, spec.flags.compile)
                                                 : parse_arguments(function.declaration);
  if (signature.slots.size() != function.argument_count) {
    signature.slots.assign(function.argument_count, {});
  }
  return signature;
}

Result<> check_static(const Model& model, std::string_view function, const std::vector<Argument>& slots) {
  if (std::ranges::any_of(slots,
                          [](const Argument& slot) { return slot.has_type() && !slot.type.is_static(); })) {
    return bad_input("{}{} has dynamic shapes, so its inputs cannot be made up; add these, with the sizes "
                     "that you want:\n{}",
                     function, describe(slots), suggested_inputs(model, slots));
  }
  return {};
}

Result<> check_input_count(const Model& model, const Signature& signature, std::size_t count) {
  const std::vector<Argument>& slots = signature.slots;
  if (count != slots.size()) {
    return bad_input("{}{} takes {}, but got {}; {}", signature.function.name, describe(slots),
                     count_of(slots.size(), "input"), count,
                     slots.empty() ? "give none"
                                   : "give one for each, as in " + suggested_inputs(model, slots));
  }
  return {};
}

Result<> check_inputs(const Model& model, const Signature& signature, const std::vector<Value>& inputs,
                      const std::vector<Value>& given) {
  const auto& [function, slots, demotes_f64] = signature;
  TRY(check_input_count(model, signature, inputs.size()));
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (const std::string problem = misfit(inputs[i], slots[i], demotes_f64); !problem.empty()) {
      const bool from_file = given.size() == slots.size() && given[i].names_file();
      return bad_input("input {} of {}{} {}", i + 1, function.name,
                       from_file ? fmt::format(" ({})", display_path(given[i].body)) : "", problem);
    }
  }
  return {};
}

// Input values are part of what is measured: the same shapes with other values can take other time.
Result<std::string> hash_inputs(Store& store, const Call& call) {
  Hasher hasher;
  for (Value input : call.inputs) {
    if (input.names_file()) {
      input.body = TRY(store.digest(input.body));
    }
    hasher.field(to_string(input));
  }
  for (const Parameters& parameters : call.parameters) {
    hasher.field(parameters.scope).field(TRY(store.digest(parameters.location)));
  }
  for (const std::string& module : call.modules) {
    hasher.field(TRY(store.digest(module)));
  }
  return hasher.finish();
}

Result<ChosenCall> choose_call(const Case& spec, const LocalModel& local, const ImportedSource& source,
                               const Module& module, Env& env) {
  const Model& model = spec.model;
  const Signature signature = TRY(signature_in(spec, source, module, model.function));
  const ExportedFunction& function = signature.function;
  if (module.has_assertions && function.result_count == 0) {
    return bad_input(
      "{} is a test in the check dialect, whose assertions iree-run-module would skip, so it could "
      "not fail\nreturn the value and give {}, or use iree-check-module from a source build",
      display_path(source.file), setting_name(model, "expected", "--expected"));
  }
  const bool makes_up =
    local.inputs.empty() && !source.inputs_are_examples && !function.is_dispatch_benchmark;
  Call call{.function = function.name,
            .result_count = function.result_count,
            .given_inputs = local.inputs.empty() ? source.inputs : local.inputs,
            .parameters = parameters_of(local, source),
            .modules = local.modules,
            .inputs_are_made_up = spec.packed ? spec.packed->inputs_are_made_up : makes_up,
            .demotes_f64 = signature.demotes_f64};
  if (call.given_inputs.empty()) {
    call.given_inputs = TRY(make_inputs(model, function, signature.slots));
  }
  if (function.is_dispatch_benchmark && call.given_inputs == one_dispatch()) {
    call.batching = Batching::by_itself;
  } else if (function.is_asynchronous) {
    call.batching = Batching::by_calls;
  }
  note_choices(model, local, source, call, env.progress);
  return ChosenCall{std::move(call), signature};
}

Result<Call> bind(const Model& model, const ChosenCall& chosen, Env& env) {
  Call call = chosen.call;
  call.inputs = TRY(settle_values(env.artifacts, call.given_inputs, declared_types(chosen.signature.slots)));
  TRY(check_inputs(model, chosen.signature, call.inputs, call.given_inputs));
  call.sha256 = TRY(hash_inputs(env.cache, call));
  return call;
}

Result<Expectation> bind_expected(const Model& model, const LocalModel& local, const Call& call, Env& env) {
  std::vector<Value> values = TRY(settle_expected(env.artifacts, local.expected));
  if (!values.empty() && call.result_count == 0) {
    return bad_input(
      "{} returns nothing, so {} has nothing to check; what it does to its arguments is checked by "
      "--reference TARGET and by `compare`",
      call.function, setting_name(model, "expected", "--expected"));
  }
  if (!values.empty() && values.size() != call.result_count) {
    return bad_input("{} returns {}, but {} has {}; give one for each, with (ignored) for any not to check",
                     call.function, count_of(call.result_count, "result"),
                     setting_name(model, "expected", "--expected"), values.size());
  }
  return Expectation{std::move(values)};
}

} // namespace paceline
