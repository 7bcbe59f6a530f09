#include "stages/prepare/bind.hpp"

#include "base/hash.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "mlir/declaration.hpp"
#include "plan/suite.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

Result<ExportedFunction> choose_function(const Model& model, const fs::path& source,
                                         const std::vector<ExportedFunction>& functions) {
  const Strings names = names_in(functions);
  if (functions.empty()) {
    return bad_input("{} has no public function to call", display_path(source));
  }
  if (model.function.empty()) {
    if (functions.size() == 1) {
      return functions.front();
    }
    return bad_input("{} has {} functions; add {}", display_path(source), functions.size(),
                     model.place.empty() ? "--function=" + join(names, " or --function=")
                                         : fmt::format("function = \"{}\"", join(names, "\" or \"")));
  }
  const std::string_view name =
    std::string_view(model.function).substr(model.function.starts_with('@') ? 1 : 0);
  TRY(check_known("function", name, names));
  return *find_named(functions, name);
}

// Modules imported from torch or ONNX declare their tensors only in the source.
Result<std::vector<Argument>> arguments_of(const Case& spec, const fs::path& source,
                                           const ExportedFunction& function) {
  std::vector<Argument> slots = parse_arguments(function.declaration);
  if (function.declaration.empty() && !is_compiled(spec.model)) {
    slots = parse_arguments(TRY(find_declaration(source, function.name)).value_or(""));

    for (Argument& slot : slots) {
      if (slot.type.element.name == "f64" && !keeps_f64(spec.flags.compile)) {
        slot.type.element = element_type_named("f32").value_or(slot.type.element);
      }
    }
  }
  if (slots.size() != function.argument_count) {
    slots.assign(function.argument_count, {});
  }
  return slots;
}

std::string describe(const std::vector<Argument>& slots) {
  Strings types;
  for (const Argument& slot : slots) {
    types.push_back(slot.passing == Passing::other ? "?" : to_string(slot.type));
  }
  return fmt::format("({})", join(types, ", "));
}

std::string suggested_inputs(const Model& model, const std::vector<Argument>& slots) {
  const Strings inputs = example_inputs(slots);
  return model.place.empty() ? "--input=" + join(inputs, " --input=")
                             : fmt::format("inputs = [\"{}\"]", join(inputs, "\", \""));
}

Result<std::vector<Value>> make_inputs(const Model& model, const ExportedFunction& function,
                                       const std::vector<Argument>& slots) {
  // IREE's benchmarks of single dispatches look like this. Their argument says how often to dispatch.
  if (function.result_count == 0 && describe(slots) == "(i32)" && slots.front().passing == Passing::scalar) {
    return std::vector<Value>{{.form = ValueForm::scalar, .body = "1"}};
  }
  std::vector<Value> inputs;
  for (const Argument& slot : slots) {
    if (slot.passing == Passing::other) {
      return bad_input("the module does not declare the types of {}'s {}; add {}", function.name,
                       count_of(slots.size(), "argument"), suggested_inputs(model, slots));
    }
    if (!slot.type.is_static()) {
      return bad_input("{}{} has dynamic shapes, so its inputs cannot be made up; add these, with the sizes "
                       "that you want:\n{}",
                       function.name, describe(slots), suggested_inputs(model, slots));
    }
    inputs.push_back(default_input(slot));
  }
  return inputs;
}

// Why `input` cannot be passed for `slot`, and what to do; empty if it can.
std::string misfit(const Value& input, const Argument& slot) {
  if (slot.passing == Passing::other || input.storage || input.form == ValueForm::null) {
    return {};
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
  return fmt::format("is {}, but the function takes {}; {}", to_string(input.type), wanted,
                     input.form == ValueForm::npy_first ? "save the array with that shape and type"
                                                        : "give it that shape and type");
}

Result<> check_inputs(const Model& model, const Call& call, const std::vector<Argument>& slots) {
  if (call.inputs.size() != slots.size()) {
    return bad_input("{}{} takes {}, but got {}; {}", call.function, describe(slots),
                     count_of(slots.size(), "input"), call.inputs.size(),
                     slots.empty() ? "give none"
                                   : "give one for each, as in " + suggested_inputs(model, slots));
  }
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (const std::string problem = misfit(call.inputs[i], slots[i]); !problem.empty()) {
      const bool from_file = call.given_inputs.size() == slots.size() && call.given_inputs[i].names_file();
      return bad_input("input {} of {}{} {}", i + 1, call.function,
                       from_file ? fmt::format(" ({})", display_path(call.given_inputs[i].body)) : "",
                       problem);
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

// A suite's author knows its defaults, and would see them once for every case.
void note_choices(const Model& model, const Call& call, Progress& progress) {
  Strings chosen;
  if (model.function.empty()) {
    chosen.push_back(fmt::format("the only function, {}", call.function));
  }
  if (model.inputs.empty() && !call.given_inputs.empty()) {
    Strings inputs(call.given_inputs.size());
    std::ranges::transform(call.given_inputs, inputs.begin(), describe_input);
    chosen.push_back("the inputs " + join(inputs, ", "));
  }
  if (!chosen.empty() && model.place.empty()) {
    progress.note(fmt::format("{}: using {}", model.name, join(chosen, ", and ")));
  }
}

} // namespace

Result<ChosenCall> choose_call(const Case& spec, const LocalModel& local, const ImportedSource& source,
                               const Module& module, Env& env) {
  const Model& model = spec.model;
  const ExportedFunction function = TRY(choose_function(model, source.file, module.functions));
  const std::vector<Argument> slots = TRY(arguments_of(spec, source.file, function));
  Call call{.function = function.name,
            .result_count = function.result_count,
            .given_inputs = local.inputs,
            .parameters = local.parameters,
            .modules = local.modules};
  if (local.inputs.empty()) {
    call.given_inputs = TRY(make_inputs(model, function, slots));
  }
  if (source.weights) {
    call.parameters.push_back(*source.weights);
  }
  note_choices(model, call, env.progress);
  return ChosenCall{std::move(call), slots};
}

Result<Call> bind(const Model& model, const ChosenCall& chosen, Env& env) {
  Call call = chosen.call;
  call.inputs = TRY(settle_values(env.artifacts, call.given_inputs));
  TRY(check_inputs(model, call, chosen.arguments));
  call.sha256 = TRY(hash_inputs(env.cache, call));
  return call;
}

Result<Expectation> bind_expected(const Model& model, const LocalModel& local, const Call& call, Env& env) {
  std::vector<Value> values = TRY(settle_values(env.artifacts, local.expected));
  if (!values.empty() && values.size() != call.result_count) {
    return bad_input("{} returns {}, but {} has {}; give one for each, with (ignored) for any not to check",
                     call.function, count_of(call.result_count, "result"),
                     setting_name(model, "expected", "--expected"), values.size());
  }
  return Expectation{std::move(values)};
}

} // namespace paceline
