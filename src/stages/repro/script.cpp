#include "stages/repro/script.hpp"

#include "device/local.hpp"
#include "device/machine.hpp"
#include "mlir/scan/declaration.hpp"
#include "stages/frontends/checkpoint.hpp"
#include "stages/frontends/interpreter.hpp"
#include "stages/prepare/fetch/download.hpp"
#include "stages/prepare/fetch/fetch.hpp"
#include "stages/prepare/fetch/generate.hpp"
#include "stages/prepare/fetch/repository.hpp"
#include "stages/prepare/import.hpp"
#include "stages/repro/stock_build.hpp"
#include "stages/shared/products.hpp"
#include "stages/shared/values.hpp"
#include "tensor/archive.hpp"

namespace paceline {
namespace {

class Script {
public:
  explicit Script(Case spec) : m_spec(std::move(spec)), m_folder(shell_quote(safe_file_name(m_spec.id()))) {}

  Result<Strings> write(Store& store) {
    m_lines.push_back("mkdir -p " + m_folder);
    if (needs_listing(m_spec.model.source)) {
      TRY(fetch_from_repository(store));
    }
    TRY(check_may_load(m_spec.model));
    TRY(fetch());
    TRY(compile(store));
    if (m_spec.model.sequence.empty()) {
      TRY(run(store));
    } else {
      m_lines.emplace_back(
        "# a module that makes its calls is written only once it is compiled: see commands.txt of a run");
    }
    return std::move(m_lines);
  }

private:
  void add(const std::string& command) {
    m_lines.push_back(command.starts_with('#') ? command : fmt::format("(cd {} && {})", m_folder, command));
  }

  // The files of a checkpoint keep their names.
  Result<> fetch_from_repository(Store& store) {
    Model& model = m_spec.model;
    Progress silent;
    const HubModel found = TRY(find_in_repository(model, store, silent));
    model.source = found.source;
    TRY(check_may_load(model));
    if (found.companions.empty()) {
      return {};
    }
    model.inputs = model.inputs.empty() ? TRY(inputs_from_configs(found, store, silent)) : model.inputs;
    model.source = "./" + file_name_of(found.source).string();
    add(shell_line({"curl", "-fL", "-o", model.source, TRY(address_of(found.source))}));
    for (const std::string& name : found.companions) {
      add(
        shell_line({"curl", "-fL", "-o", "./" + name, TRY(address_of(location_beside(found.source, name)))}));
    }
    return {};
  }

  Result<> fetch() {
    Model& model = m_spec.model;
    if (model.generator) {
      // The generator runs in the suite's folder, so it needs the absolute path of the script's folder. Only
      // the shell knows that, so a marker stands in for it.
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

  // A run learns the function and inputs from the compiled module. Here they can only come from a local MLIR
  // source.
  Result<> choose_call() {
    Model& model = m_spec.model;
    const bool can_read = ending_of(model.source) == ".mlir" && fs::path(model.source).is_absolute();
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

  Result<> compile(Store& store) {
    Model& model = m_spec.model;
    const fs::path source = model.source;
    ImportRequest request{source, source.is_absolute() ? size_of(source) : 0, m_spec.flags.import};
    const Frontend* const frontend = frontend_for(model.source);
    if (frontend != nullptr && frontend->is_checkpoint) {
      model.inputs = model.inputs.empty() ? TRY(read_checkpoint_inputs(source.parent_path())) : model.inputs;
      request.input_types = TRY(types_to_export_for(model.inputs, store));
    }
    if (model.sequence.empty()) {
      TRY(choose_call());
    }
    if (frontend != nullptr && frontend->wheels != WheelUse::none && !source.is_absolute()) {
      m_lines.push_back(
        fmt::format("# its size is not known yet: above {}, a run imports it with --externalize-params",
                    format_size(k_most_inline_weights)));
    }
    const StockBuild build = stock_build(
      request, m_spec.flags.compile, is_imported_by_script(model.source) ? TRY(scripts_folder(store)) : "");
    for (const std::string& command : build.commands) {
      add(command);
    }
    if (build.weights) {
      model.parameters.push_back(*build.weights);
    }
    model.source = build.module;
    return {};
  }

  // Input files may not exist yet, so those that the tools can read directly are not settled. A placeholder
  // keeps each one's position.
  Result<std::vector<Value>> settled_inputs(Store& store) const {
    const auto stays = [](const Value& input) {
      if (!input.names_file()) {
        return false;
      }
      const bool is_unpacked =
        is_archive(input.body) && is_file(input.body) && input.form != ValueForm::npy_rest;
      return !is_unpacked;
    };
    const std::vector<Value>& given = m_spec.model.inputs;
    std::vector<Value> inputs = given;
    std::ranges::replace_if(inputs, stays, Value{.form = ValueForm::null});
    inputs = TRY(settle_values(store, inputs));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (stays(given[i])) {
        inputs[i] = given[i];
      }
    }
    return inputs;
  }

  Result<> run(Store& store) {
    const Model& model = m_spec.model;
    Call call{.function = model.function, .parameters = model.parameters, .modules = model.modules};
    call.inputs = TRY(settled_inputs(store));
    const Invocation invocation = TRY(invocation_of({m_spec.device, m_spec.flags, model.source, call}));
    if (const Machine machine(m_spec.device.transport); !machine.is_this_host()) {
      m_lines.push_back(
        commented("#", fmt::format("copy the files to {}, and run the rest there", machine.id())));
    }
    const Transport transport = from_its_machine(m_spec.device.transport, store.mounted_folder().string());
    for (const RuntimeTool tool : {RuntimeTool::run_module, RuntimeTool::benchmark_module}) {
      Job job{.argv = {std::string(name_of(tool))}};
      append(job.argv, runtime_arguments(tool, invocation));
      job.argv = with_modules_opened(std::move(job.argv));
      add(local_shell_command(transport, job));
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
