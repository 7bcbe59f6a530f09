#include "stages/repro/script.hpp"

#include "device/local.hpp"
#include "device/machine.hpp"
#include "mlir/declaration.hpp"
#include "stages/prepare/download.hpp"
#include "stages/prepare/generate.hpp"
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

  void compile() {
    Model& model = m_spec.model;
    const std::uint64_t bytes = fs::path(model.source).is_absolute() ? size_of(model.source) : 0;
    const StockBuild build = stock_build(model.source, bytes, m_spec.flags);
    for (const std::string& command : build.commands) {
      add(command);
    }
    if (build.weights) {
      model.parameters.push_back(*build.weights);
    }
    model.source = build.module;
  }

  // Files need not exist yet, so those that the tools can read stay out of the settling, and only keep their
  // positions.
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
