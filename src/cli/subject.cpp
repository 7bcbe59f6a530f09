#include "cli/subject.hpp"

#include "plan/model_settings.hpp"
#include "plan/suite_file.hpp"

namespace paceline {
namespace {

constexpr const char* k_default_suite = "paceline.toml";

Setter add_value(std::vector<Value>& values, Result<Value> (*parse)(std::string_view, const fs::path&)) {
  return [&values, parse](const std::string& text) -> Result<> {
    values.push_back(TRY(parse(text, {})));
    return {};
  };
}

// What the options say about a model, as a model that has nothing else.
Result<Model> settings_of(SubjectOptions& options) {
  Model settings{.function = options.function,
                 .inputs = options.inputs,
                 .parameters = options.parameters,
                 .expected = options.expected,
                 .reference = {options.reference},
                 .tolerance = options.tolerance};
  TRY(adopt_run_flags(settings, options.flags.run, {}));
  if (!settings.expected.empty() && !options.reference.empty()) {
    return bad_input("--expected and --reference both say what the outputs must be; keep one");
  }
  return settings;
}

Result<> apply_settings(const Model& settings, const Strings& selected, Suite& suite) {
  const auto is_selected = [&](const Model& model) { return selected.empty() || has(selected, model.name); };
  const bool picks_call = !settings.function.empty() || !settings.inputs.empty() ||
                          !settings.expected.empty() || !settings.parameters.empty();
  if (picks_call && std::ranges::count_if(suite.models, is_selected) > 1) {
    return bad_input(
      "--function, --input, --expected and --parameters are for one model; choose it with --model");
  }
  if (!settings.reference.target.empty()) {
    TRY(at("--reference", check_known("target", settings.reference.target, names_in(all_targets(suite)))));
  }
  for (Model& model : suite.models) {
    model.function = settings.function.empty() ? model.function : settings.function;
    model.inputs = settings.inputs.empty() ? model.inputs : settings.inputs;
    model.parameters = settings.parameters.empty() ? model.parameters : settings.parameters;
    if (!settings.expected.empty() || !settings.reference.target.empty()) {
      model.expected = settings.expected;
      model.reference = settings.reference;
    }
    model.tolerance = settings.tolerance == Tolerance{} ? model.tolerance : settings.tolerance;
  }
  return {};
}

bool is_model(std::string_view subject) {
  return std::ranges::any_of(std::array{".mlir", ".mlirbc", ".vmfb"},
                             [&](const char* ending) { return subject.ends_with(ending); });
}

// For one model, --target and --device say what to use rather than what to select.
Result<Suite> suite_of_model(const std::string& subject, Selection& selection, Progress& progress) {
  Model model{.name = fs::path(subject).stem().string(), .source = resolve_location(subject, {})};
  TRY(check_name(model.name));
  for (const std::string& target : selection.targets) {
    TRY(at("--target", check_known("target", target, names_in(builtin_targets()))));
  }
  if (selection.targets.empty() && selection.devices.empty()) {
    progress.note(fmt::format("using {}the device local (local-task)",
                              is_compiled(model) ? "" : "the target cpu (llvm-cpu for this host) and "));
  }
  Suite suite =
    suite_of_one(model, std::exchange(selection.targets, {}), std::exchange(selection.devices, {}));
  suite.folder = fs::path(model.source).parent_path();
  return suite;
}

Result<Suite> load_suite(const std::string& subject, Selection& selection, Progress& progress) {
  if (is_model(subject)) {
    return suite_of_model(subject, selection, progress);
  }
  const bool names_folder = subject.empty() || is_folder(subject);
  const fs::path file = names_folder ? fs::path(subject) / k_default_suite : fs::path(subject);
  if (names_folder && !is_file(file)) {
    return bad_input("there is no {}; name a model or a suite, or try `paceline demo`", file.string());
  }
  if (file.extension() != ".toml") {
    return bad_input("{} is neither a suite (.toml) nor a model (.mlir, .mlirbc, .vmfb)", subject);
  }
  return read_suite(file);
}

} // namespace

OptionGroup model_options(SubjectOptions& options) {
  const Setter add_parameters = [&options](const std::string& text) {
    options.parameters.push_back(parse_parameters(text, {}));
    return Result<>();
  };
  return {
    "One model",
    {
      {"--function", "NAME", "The function to call (default: the only one)", set_text(options.function)},
      {"--input", "VALUE", "One for each argument: 2x2xf32=1 2 3 4, 4xf32=random, 8xi64=random:0..99, @x.npy",
       add_value(options.inputs, parse_input), Repeat::many},
      {"--expected", "VALUE", "One for each result: a literal, @y.npy or (ignored)",
       add_value(options.expected, parse_expected), Repeat::many},
      {"--reference", "TARGET", "Expect the outputs of another target, such as O0",
       set_text(options.reference)},
      {"--parameters", "[SCOPE=]FILE", "A parameter file, such as model=weights.irpa", add_parameters,
       Repeat::many},
      {"--atol", "X", "Absolute tolerance (default: 1e-4; f16 1e-3; bf16 1e-2)",
       set_parsed(options.tolerance.atol, parse_amount)},
      {"--rtol", "X", "Relative tolerance (same defaults)", set_parsed(options.tolerance.rtol, parse_amount)},
      {"--ulps", "N", "Tolerance in units in the last place",
       set_parsed(options.tolerance.ulps, parse_count)},
      {"--cosine", "X", "Tolerance as 1 - cosine similarity",
       set_parsed(options.tolerance.cosine, parse_amount)},
    }};
}

Setter add_flag(Strings& flags) {
  return [&flags](const std::string& text) -> Result<> {
    append(flags, TRY(resolve_flags({text}, {})));
    return {};
  };
}

OptionGroup flag_options(Flags& flags) {
  return {
    "Flags for IREE's tools",
    {
      {"--flag", "F", "For the compiler, as in --flag=--iree-opt-level=O3", add_flag(flags.compile),
       Repeat::many},
      {"--run-flag", "F", "For both runtime tools", add_flag(flags.run), Repeat::many},
      {"--benchmark-flag", "F", "For iree-benchmark-module alone", add_flag(flags.benchmark), Repeat::many},
    }};
}

OptionGroup selection_options(Selection& selection) {
  return {"Selection",
          {
            {"--preset", "NAME", "Only the cases of this preset", add_text(selection.presets), Repeat::many},
            {"--model", "NAME", "Only this model", add_text(selection.models), Repeat::many},
            {"--target", "NAME", "Only this target. For one model: cpu, O0 to O3, vulkan, cuda or hip",
             add_text(selection.targets), Repeat::many},
            {"--device", "NAME", "Only this device. For one model: an IREE URI, such as local-sync",
             add_text(selection.devices), Repeat::many},
            {"--filter", "GLOB", "Only the cases whose id matches, as in '*/O3/*'",
             add_text(selection.filters), Repeat::many},
          }};
}

Option trace_option(SubjectOptions& options) {
  return {"--trace", "LEVEL", "off, or kernels to list each case's kernels (the default)",
          set_parsed(options.trace, parse_choice<TraceLevel>)};
}

Result<Plan> load_plan(const std::string& subject, SubjectOptions options, Progress& progress) {
  const Model settings = TRY(settings_of(options));
  Suite suite = TRY(load_suite(subject, options.selection, progress));
  TRY(apply_settings(settings, options.selection.models, suite));
  Plan plan{TRY(make_cases(suite, options.selection, options.flags)), suite.folder, suite.iree};
  for (Case& spec : plan.cases) {
    spec.trace = options.trace.value_or(spec.trace);
  }
  return plan;
}

} // namespace paceline
