#include "stages/repro/script.hpp"

#include "device/local.hpp"
#include "iree/compiler_tools.hpp"
#include "iree/runtime_tools.hpp"
#include "mlir/declaration.hpp"
#include "stages/prepare/download.hpp"
#include "stages/prepare/generate.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

class Script {
public:
  explicit Script(Case spec) : m_spec(std::move(spec)), m_folder(shell_quote(safe_file_name(m_spec.id()))) {}

  Result<Strings> write(Store& store) {
    m_lines.push_back("mkdir -p " + m_folder);
    TRY(fetch());
    TRY(choose_call());
    compile();
    TRY(run(store));
    return std::move(m_lines);
  }

private:
  void add(std::string_view command) { m_lines.push_back(fmt::format("(cd {} && {})", m_folder, command)); }

  Result<> fetch() {
    Model& model = m_spec.model;
    if (model.generator) {
      // It runs in the suite's folder, so it needs the whole path of ours, which only the shell knows.
      const std::string mark = "\1";
      const std::string command =
        shell_line(generator_command(*model.generator, mark, file_name_of(model.source)));
      if (!model.generator->packages.empty()) {
        m_lines.push_back(
          commented("#", "the generator needs: pip install " + shell_line(model.generator->packages)));
      }
      add(fmt::format("here=$PWD && cd {} && {}", shell_quote(model.generator->folder.string()),
                      replace_all(command, mark, R"('"$here"')")));
    }
    return for_each_location(model, [&](std::string_view /*role*/, std::string& location) -> Result<> {
      if (is_url(location)) {
        const std::string name =
          fmt::format("download{}{}", m_lines.size(), file_name_of(location).extension().string());
        add(shell_line({"curl", "-fL", "-o", name, TRY(address_of(location))}));
        location = name;
      } else if (location.starts_with(k_generated_folder)) {
        location.replace(0, k_generated_folder.size(), ".");
      }
      return {};
    });
  }

  // A run learns these from the compiled module. Here only an MLIR source at hand can tell.
  Result<> choose_call() {
    Model& model = m_spec.model;
    const bool can_read = model.source.ends_with(".mlir") && fs::path(model.source).is_absolute();
    const Strings functions = can_read ? TRY(public_functions(model.source)) : Strings{};
    if (model.function.empty() && functions.size() == 1) {
      model.function = functions.front();
    }
    const auto declaration = can_read ? TRY(find_declaration(model.source, model.function)) : std::nullopt;
    if (model.inputs.empty() && declaration) {
      for (const std::string& input : example_inputs(parse_arguments(*declaration))) {
        model.inputs.push_back(TRY(parse_value(input)));
      }
    } else if (model.inputs.empty()) {
      m_lines.emplace_back(
        "# the inputs are known only once it is compiled: add an --input for each argument");
    }
    if (model.function.empty()) {
      m_lines.emplace_back("# the function is known only once it is compiled: add --function");
    }
    return {};
  }

  void compile() {
    Model& model = m_spec.model;
    if (is_compiled(model)) {
      return;
    }
    if (is_onnx(model)) {
      const Strings arguments = import_arguments(
        model.source, fs::path(model.source).is_absolute() ? size_of(model.source) : 0, m_spec.flags.import);
      add("iree-import-onnx " + shell_line(arguments));
      if (has(arguments, "--externalize-params")) {
        model.parameters.push_back({"model", k_imported_parameters_name});
      }
    } else if (fs::path(model.source).lexically_normal() != fixed_source_name(model.source)) {
      add(shell_line({"ln", "-sf", model.source, fixed_source_name(model.source)}));
    }
    add(shell_line(compile_command("iree-compile", model.source, m_spec.flags.compile)));
    model.source = k_module_name;
  }

  Result<> run(Store& store) {
    const Model& model = m_spec.model;
    CallArguments call{.driver = m_spec.device.driver, .modules = model.modules, .function = model.function};
    call.modules.push_back(model.source);
    std::ranges::transform(model.parameters, std::back_inserter(call.parameters),
                           [](const Parameters& parameters) {
                             return parameters_argument(parameters.scope, parameters.location);
                           });
    // Files need not exist yet, so they stay out of the settling, and only keep their positions.
    std::vector<Value> made = model.inputs;
    std::ranges::replace_if(made, &Value::names_file, Value{.form = ValueForm::null});
    made = TRY(settle_values(store, made));
    for (std::size_t i = 0; i < made.size(); ++i) {
      call.inputs.push_back(to_string(model.inputs[i].names_file() ? model.inputs[i] : made[i]));
    }
    if (!Machine(m_spec.device.transport).is_this_host()) {
      m_lines.push_back(commented("#", fmt::format("copy the files to {}, and run the rest there",
                                                   Machine(m_spec.device.transport).id())));
    }
    const auto device = open_local_device(m_spec.device.transport, store.mounted_folder());
    for (const auto& [tool, flags] :
         {std::pair("iree-run-module", m_spec.flags.run),
          {"iree-benchmark-module", merge_flags(m_spec.flags.run, m_spec.flags.benchmark)}}) {
      Job job{.argv = {tool}};
      append(job.argv, call_flags(call));
      append(job.argv, flags.words());
      add(device->shell_command(job));
    }
    return {};
  }

  Case m_spec;
  std::string m_folder;
  Strings m_lines;
};

} // namespace

Result<Strings> script_for(Case spec, Store& store) {
  return Script(std::move(spec)).write(store);
}

} // namespace paceline
