#include "cli/options/subject_options.hpp"

#include "iree/flags/flag_files.hpp"
#include "plan/model_settings.hpp"
#include "stages/frontends/frontend.hpp"

namespace paceline {
namespace {

Setter add_value(std::vector<Value>& values, Result<Value> (*parse)(std::string_view, const fs::path&)) {
  return [&values, parse](const std::string& text) -> Result<> {
    values.push_back(TRY(parse(text, {})));
    return {};
  };
}

} // namespace

OptionGroup subject_argument(std::string& subject) {
  return scoped(Scope::subject,
                {"Arguments",
                 {{"subject", "SUBJECT",
                   "A suite, a bundle, a model's file or URL, or hf://OWNER/REPO (default: paceline.toml)",
                   set_text(subject)}}});
}

OptionGroup model_options(SubjectOptions& options) {
  const Setter add_parameters = [&options](const std::string& text) {
    options.parameters.push_back(parse_parameters(text, {}));
    return Result<>();
  };
  return scoped(
    Scope::subject,
    {"One model",
     {
       {"--function", "NAME", "The function to call (default: the only one)", set_text(options.function)},
       {"--input", "VALUE",
        "One for each argument: 2x2xf32=1 2 3 4, 4xf32=random, 8xi64=random:0..99, @x.npy",
        add_value(options.inputs, parse_input), Repeat::many},
       {"--expected", "VALUE", "One for each result: a literal, @y.npy or (ignored)",
        add_value(options.expected, parse_expected), Repeat::many},
       {"--reference", "TARGET",
        "Expect the outputs of another target, such as O0, or of " + join(reference_runtimes(), ", "),
        set_text(options.reference)},
       {"--parameters", "[SCOPE=]FILE", "A parameter file, such as model=weights.irpa", add_parameters,
        Repeat::many},
       {"--atol", "X", "Absolute tolerance (default: 1e-4; f16 1e-3; bf16 1e-2)",
        set_parsed(options.tolerance.atol, parse_amount)},
       {"--rtol", "X", "Relative tolerance (same defaults)",
        set_parsed(options.tolerance.rtol, parse_amount)},
       {"--ulps", "N", "Tolerance in units in the last place",
        set_parsed(options.tolerance.ulps, parse_count)},
       {"--cosine", "X", "Tolerance as 1 - cosine similarity",
        set_parsed(options.tolerance.cosine, parse_amount)},
       {"--int-atol", "N", "How far integers may differ, as in a quantized model (default: 0)",
        set_parsed(options.tolerance.int_atol, parse_count)},
       {"--items", "COUNT", "What one call gets through, such as '32 tokens', for a rate",
        set_parsed(options.items, parse_items)},
       {"--python", "PATH", "Your own Python or venv, for importing and for the reference runtime",
        set_parsed(options.python,
                   [](const std::string& text) { return Result<std::string>(resolve_python(text, {})); })},
       {"--allow-pickle", "", "Load a downloaded .pt2 or .bin file, although that can run its code",
        set_true(options.allows_pickle)},
     }});
}

Setter add_flag(FlagList& flags) {
  return [&flags](const std::string& text) -> Result<> {
    flags.append(TRY(resolve_flags({text}, {})));
    return {};
  };
}

OptionGroup flag_options(Flags& flags) {
  return scoped(
    Scope::subject,
    {"Flags for IREE's tools",
     {
       {"--flag", "F", "For the compiler, as in --flag=--iree-opt-level=O3", add_flag(flags.compile),
        Repeat::many},
       {"--run-flag", "F", "For both runtime tools", add_flag(flags.run), Repeat::many},
       {"--benchmark-flag", "F", "For iree-benchmark-module alone", add_flag(flags.benchmark), Repeat::many},
     }});
}

OptionGroup selection_options(SubjectOptions& options) {
  Selection& selection = options.selection;
  return scoped(
    Scope::subject,
    {"Selection",
     {
       {"--preset", "NAME", "Only the cases of this preset", add_text(selection.presets), Repeat::many},
       {"--model", "NAME", "Only this model", add_text(selection.models), Repeat::many},
       {"--target", "NAME", "Only this target. For one model: cpu, O0 to O3, vulkan, cuda or hip",
        add_text(selection.targets), Repeat::many},
       {"--device", "NAME", "Only this device of the suite, or an IREE device such as local-sync",
        add_text(selection.devices), Repeat::many},
       {"--filter", "GLOB", "Only the cases whose id matches, as in '*/O3/*'", add_text(selection.filters),
        Repeat::many, Scope::place},
       {"--shard", "I/N", "Only part I of N, counting from 1", set_parsed(options.shard, parse_shard),
        Repeat::once, Scope::place},
       {"--shard-costs", "RECORD", "Balance the shards by what each case took in this record",
        set_text(options.shard_costs), Repeat::once, Scope::place},
     }});
}

Option trace_option(SubjectOptions& options) {
  return {"--trace",
          "LEVEL",
          "off; kernels, to list them (the default); or full, to keep a .tracy file too",
          set_parsed(options.trace, parse_choice<TraceLevel>),
          Repeat::once,
          Scope::subject};
}

Option tag_option(std::vector<Tag>& tags) {
  const Setter add = [&tags](const std::string& text) -> Result<> {
    tags.push_back(TRY(parse_tag(text)));
    return {};
  };
  return {"--tag", "NAME=GLOB", "Sum up the kernels that match under this name", add, Repeat::many};
}

} // namespace paceline
