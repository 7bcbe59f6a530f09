#include "app/subject.hpp"
#include "app/toolchains.hpp"
#include "base/json/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/starter.hpp"
#include "formats/torch_models.hpp"
#include "mlir/scan/declaration.hpp"
#include "stages/frontends/checkpoint.hpp"
#include "stages/frontends/frontend.hpp"
#include "stages/prepare/fetch/repository.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_head =
  R"(# A suite runs models x targets x devices. Each combination is a case, with the id model/target/device.
format = 1

# The toolchain: a release or a folder. Without it, the tools on PATH or a tested release are used.
# iree = "3.14.0"
)";

constexpr std::string_view k_tail = R"(
# A target's flags go on top of those that compile for this host's CPU.
# [targets.O3]
# flags = ["--iree-opt-level=O3"]

[devices.local]
driver = "local-task"

# Presets name subsets for --preset, and limits make the run fail.
# [[benchmarks]]
# presets = ["pr"]
# limits = { latency = "5ms", module_size = "2MB" }
)";

// Strings are written as in JSON, which TOML reads the same way.
Result<std::string> inputs_line(const Model& model) {
  if (!model.inputs.empty()) {
    Strings inputs;
    for (const Value& input : model.inputs) {
      inputs.push_back(json_string(to_string(input)));
    }
    return fmt::format("inputs = [{}] # from its config; it is exported for these shapes\n",
                       join(inputs, ", "));
  }
  const auto declaration =
    model.function.empty() ? std::nullopt : TRY(find_declaration(model.source, model.function));
  if (!declaration) {
    return "# inputs = [\"1x3x224x224xf32=random\"] # needed if a shape is dynamic; `paceline run` then says "
           "which\n";
  }
  const std::vector<Argument> slots = parse_arguments(*declaration);
  Strings inputs = example_inputs(slots);
  std::ranges::transform(inputs, inputs.begin(), json_string);
  const bool is_static =
    std::ranges::all_of(slots, [](const Argument& slot) { return slot.type.is_static(); });
  return fmt::format("inputs = [{}]{}\n", join(inputs, ", "),
                     is_static ? "" : " # the dynamic sizes are guesses");
}

Result<std::string> model_table(const Model& model, const fs::path& folder) {
  const std::string source =
    is_url(model.source) ? model.source : fs::path(model.source).lexically_relative(folder).string();
  const bool is_bare =
    safe_file_name(model.name) == model.name && display_width(model.name) == model.name.size();
  std::string table = fmt::format("\n[models.{}]\nsource = {}\n",
                                  is_bare ? model.name : json_string(model.name), json_string(source));
  if (!model.function.empty()) {
    table += fmt::format("function = {}\n", json_string(model.function));
  }
  table += TRY(inputs_line(model));
  if (const Frontend* const frontend = frontend_for(model.source)) {
    if (frontend->is_pickle && is_url(model.source)) {
      table += "# allow_pickle = true # needed, if you trust this file: loading it can run its code\n";
    }
    return table + fmt::format("reference = {{ runtime = {} }}\n", json_string(frontend->runtime.name));
  }
  return table + "# parameters = [\"model=weights.irpa\"]\n"
                 "# expected = [\"@output.npy\"] # or reference = { target = \"O0\" }; without either, "
                 "outputs are unchecked\n";
}

struct InitArguments {
  std::string model;
  std::string tests;
  std::string out;
  std::string cache_dir;
};

// With what a run would choose, so that the suite goes on meaning the same.
Result<Model> settled_model(const InitArguments& arguments, Console& console) {
  Model model = TRY(model_named(arguments.model));
  if (needs_listing(model.source)) {
    const auto cache = TRY(open_cache(arguments.cache_dir, console));
    const HubModel found = TRY(find_in_repository(model, *cache, console));
    model.source = found.source;
    if (!found.companions.empty()) {
      model.inputs = inputs_from_configs(found, *cache, console).value_or(model.inputs);
    }
  } else if (!is_url(model.source)) {
    TRY(open_for_reading(model.source));
    if (const Frontend* const frontend = frontend_for(model.source);
        frontend != nullptr && frontend->is_checkpoint) {
      model.inputs = read_checkpoint_inputs(fs::path(model.source).parent_path()).value_or(model.inputs);
    }
  }
  return model;
}

// One model for each public function.
Result<std::string> suite_for(Model model, const fs::path& folder) {
  const Strings functions = !is_url(model.source) && model.source.ends_with(".mlir")
                              ? TRY(public_functions(model.source))
                              : Strings{};
  std::string text(k_head);
  for (const std::string& function : functions.empty() ? Strings{""} : functions) {
    model.function = function;
    model.name = functions.size() > 1 ? function : model.name;
    text += TRY(model_table(model, folder));
  }
  return text.append(k_tail);
}

Result<std::string> suite_from(const fs::path& tests, const fs::path& folder, Console& console) {
  const ConvertedSuite converted = TRY(convert_torch_models(absolute_path(tests), folder));
  for (const std::string& warning : converted.warnings) {
    console.warn(warning);
  }
  return std::string(k_head) + converted.tables;
}

Result<ExitCode> init(const InitArguments& arguments, Console& console) {
  const std::string& tests = arguments.tests;
  const fs::path folder = absolute_path(arguments.out);
  if (!arguments.model.empty() && !tests.empty()) {
    return bad_input("give a model or --from, not both");
  }
  std::string suite =
    arguments.model.empty() ? "" : TRY(suite_for(TRY(settled_model(arguments, console)), folder));
  if (!tests.empty()) {
    suite = TRY(suite_from(tests, folder, console));
  }
  const EmbeddedFile of_model{k_default_suite, suite};
  const std::span<const EmbeddedFile> files = suite.empty() ? starter_files() : std::span(&of_model, 1);
  for (const EmbeddedFile& file : files) {
    if (is_file(folder / file.name)) {
      return bad_input("{} is there already; move it, or choose another folder with --out",
                       display_path(folder / file.name));
    }
  }
  TRY(make_folder(folder));
  for (const EmbeddedFile& file : files) {
    TRY(write_file(folder / file.name, file.content));
    TRY(console.print(fmt::format("wrote {}\n", display_path(folder / file.name))));
  }
  console.note(
    fmt::format("edit it, and then: paceline run {}", shell_quote(display_path(folder / k_default_suite))));
  return ExitCode::ok;
}

} // namespace

Subcommand init_command() {
  const auto arguments = std::make_shared<InitArguments>();
  return {
    .name = "init",
    .summary = "Write a commented suite: the starter suite, or one for your model",
    .examples = {"paceline init", "paceline init model.onnx", "paceline init hf://microsoft/resnet-50"},
    .groups = {{"Options",
                {{"model", "MODEL", "A model file or URL, or hf://OWNER/REPO", set_text(arguments->model)},
                 {"--from", "DIR", "Convert the JSON tests of torch_models in this folder",
                  set_text(arguments->tests)},
                 {"--out", "DIR", "Where to write (default: here)", set_text(arguments->out)},
                 cache_option(arguments->cache_dir)}}},
    .run = [arguments](Console& console) { return init(*arguments, console); },
  };
}

} // namespace paceline
