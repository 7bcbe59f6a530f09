#include "stages/prepare/preflight.hpp"

#include "mlir/scan/parameters.hpp"
#include "stages/prepare/bind.hpp"
#include "tensor/archive.hpp"

namespace paceline {
namespace {

bool can_be_read(const ImportedSource& source) {
  return ending_of(source.file) == ".mlir" && !carries_its_target(source.file);
}

// The keys that the files give, by scope. Nothing for a scope with a file that only the runtime can list.
using Provided = std::map<std::string, std::optional<std::set<std::string>>>;

Provided provided_by(const std::vector<Parameters>& files) {
  Provided provided;
  for (const Parameters& file : files) {
    auto& keys = provided.try_emplace(file.scope, std::in_place).first->second;
    const auto entries = is_archive(file.location) ? list_archive(file.location) : bad_input("not listed");
    if (!entries || !keys) {
      keys.reset();
      continue;
    }
    for (const ArchivedTensor& entry : *entries) {
      keys->insert(entry.name);
    }
  }
  return provided;
}

Failed missing_scope(const Model& model, const std::string& scope, const Provided& provided) {
  const std::string value = scope.empty() ? "FILE" : printable(scope) + "=FILE";
  return bad_input("it loads parameters {}, and no file gives those{}; add {}",
                   scope.empty() ? "without a scope" : fmt::format("of the scope '{}'", printable(scope)),
                   provided.empty() ? "" : " under that name",
                   model.place.empty() ? "--parameters " + value
                                       : fmt::format("parameters = [\"{}\"]", value));
}

} // namespace

Result<> check_shapes(const Case& spec, const LocalModel& local, const ImportedSource& source) {
  if (!can_be_read(source) || !local.inputs.empty() || !source.inputs.empty() || !local.sequence.empty()) {
    return {};
  }
  const Strings functions =
    spec.model.function.empty() ? TRY(public_functions(source.file)) : Strings{spec.model.function};
  if (functions.size() != 1) {
    return {};
  }
  const std::string declaration = TRY(find_declaration(source.file, functions.front())).value_or("");
  Result<> checked =
    check_static(spec.model, functions.front(), arguments_in_source(declaration, spec.flags.compile));
  // If the weights were elided, no input would help, and the compile gives the better error.
  return checked || file_contains(source.file, "__elided__") ? Result<>() : checked;
}

Result<> check_parameters(const Case& spec, const LocalModel& local, const ImportedSource& source) {
  if (!can_be_read(source)) {
    return {};
  }
  const auto gives_some = [](const Flag& flag) { return contains(flag.name(), "parameter"); };
  if (std::ranges::any_of(spec.flags.compile, gives_some) ||
      std::ranges::any_of(spec.flags.run, gives_some)) {
    return {}; // the compiler may embed them, or the device may have its own
  }
  const std::vector<NamedParameter> needed = TRY(parameters_loaded_by(source.file));
  const Provided provided = needed.empty() ? Provided() : provided_by(parameters_of(local, source));
  for (const auto& [scope, key] : needed) {
    const auto found = provided.find(scope);
    if (found == provided.end()) {
      return missing_scope(spec.model, scope, provided);
    }
    if (const auto& keys = found->second; keys && !keys->contains(key)) {
      return bad_input(
        "it loads the parameter '{}', which no parameter file of its scope has; give the file that "
        "was made with this source",
        printable(key));
    }
  }
  return {};
}

} // namespace paceline
