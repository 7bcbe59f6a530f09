#include "app/subject.hpp"

#include "base/hash.hpp"
#include "base/process/host.hpp"
#include "formats/conformance_case.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "iree/releases.hpp"
#include "mlir/scan/traits.hpp"
#include "plan/file/suite_file.hpp"
#include "plan/hub.hpp"
#include "plan/model_settings.hpp"
#include "plan/sweep.hpp"
#include "record/bundle.hpp"
#include "record/record_json.hpp"
#include "stages/frontends/frontend.hpp"

namespace paceline {
namespace {

// Collects the options that describe a model into an otherwise empty Model.
Result<Model> settings_of(SubjectOptions& options, Progress& progress) {
  Model settings{.parameters = options.parameters,
                 .reference = runtime_named(options.reference) != nullptr
                                ? Reference{.runtime = options.reference}
                                : Reference{options.reference},
                 .tolerance = options.tolerance,
                 .items = options.items,
                 .python = options.python,
                 .allows_pickle = options.allows_pickle};
  TRY(check_tolerance(settings.tolerance));
  TRY(adopt_run_flags(settings, options.flags.run, {}));
  const auto prefer = [&](std::string_view option, const auto& given, auto& setting) {
    if (given.empty()) {
      return;
    }
    if (!setting.empty()) {
      progress.note(fmt::format("{} replaces what the run flags give", option));
    }
    setting = given;
  };
  prefer("--function", options.function, settings.function);
  prefer("--input", options.inputs, settings.inputs);
  prefer("--expected", options.expected, settings.expected);
  if (!settings.expected.empty() && !options.reference.empty()) {
    return bad_input("--expected and --reference both say what the outputs must be; keep one");
  }
  return settings;
}

bool picks_call(const Model& settings) {
  return !settings.function.empty() || !settings.inputs.empty() || !settings.expected.empty() ||
         !settings.parameters.empty();
}

void override_with(const Model& settings, Model& model) {
  model.function = settings.function.empty() ? model.function : settings.function;
  model.inputs = settings.inputs.empty() ? model.inputs : settings.inputs;
  model.parameters = settings.parameters.empty() ? model.parameters : settings.parameters;
  if (is_checked(settings)) {
    model.expected = settings.expected;
    model.sequence = without_expected(std::move(model.sequence));
    model.reference = settings.reference;
  }
  model.tolerance = overridden(model.tolerance, settings.tolerance);
  model.items = settings.items ? settings.items : model.items;
  model.python = settings.python.empty() ? model.python : settings.python;
  model.allows_pickle = model.allows_pickle || settings.allows_pickle;
}

Result<> apply_settings(const Model& settings, const Strings& selected, Suite& suite, Progress& progress) {
  const auto is_selected = [&](const Model& model) {
    return selected.empty() || is_named_by(selected, model.name);
  };
  if (picks_call(settings) && std::ranges::count_if(suite.models, is_selected) > 1) {
    return bad_input(
      "--function, --input, --expected and --parameters are for one model; choose it with --model");
  }
  if (!settings.reference.target.empty()) {
    Strings known = names_in(all_targets(suite));
    append(known, reference_runtimes());
    TRY(at("--reference", check_known("target or runtime", settings.reference.target, known)));
  }
  for (Model& model : suite.models) {
    const bool is_for_one_call = !settings.function.empty() || !settings.inputs.empty() ||
                                 !settings.expected.empty() || !settings.reference.runtime.empty();
    if (is_for_one_call && is_selected(model) && !model.sequence.empty()) {
      return bad_input(
        "{} has `calls`, but --function, --input, --expected and a reference runtime are for one "
        "call; change its calls in the suite",
        model.name);
    }
    if (is_selected(model) && is_checked(settings) && is_checked(model)) {
      progress.note(
        fmt::format("{}: the command line replaces what the suite expects of its outputs", model.name));
    }
    override_with(settings, model);
  }
  return {};
}

// For one model, --target and --device say what to use rather than what to select.
Result<Suite> suite_of_model(const std::string& subject, Selection& selection, Progress& progress) {
  const Model model = TRY(model_named(subject));
  for (const std::string& target : selection.targets) {
    TRY(at("--target", check_known("target", target, names_in(builtin_targets()))));
  }
  if (selection.targets.empty() && selection.devices.empty()) {
    progress.note(fmt::format("using {}the device local (local-task)",
                              is_compiled(model) || carries_its_target(model.source)
                                ? ""
                                : "the target cpu (llvm-cpu, by default for this host) and "));
  }
  Suite suite =
    suite_of_one(model, std::exchange(selection.targets, {}), std::exchange(selection.devices, {}));
  suite.folder = is_url(model.source) ? "" : fs::path(model.source).parent_path();
  return suite;
}

Result<Suite> load_suite(const std::string& subject, Selection& selection, Progress& progress) {
  if (is_model(subject) || (!subject.empty() && is_conformance_case(subject))) {
    return suite_of_model(subject, selection, progress);
  }
  const bool names_folder = subject.empty() || is_folder(subject);
  const fs::path file = names_folder ? fs::path(subject) / k_default_suite : fs::path(subject);
  if (names_folder && !is_file(file)) {
    return bad_input("there is no {}; name a model or a suite, or try `paceline demo`", file.string());
  }
  if (ending_of(file) != ".toml") {
    return bad_input("{} is neither a suite (.toml), a bundle nor a model ({})", subject,
                     join(model_endings(), ", "));
  }
  Suite suite = TRY(read_suite(file));
  for (const std::string& warning : suite.warnings) {
    progress.warn(warning);
  }
  for (const Model& model : suite.models) {
    if (!model.reference.runtime.empty()) {
      TRY(at(model.reference.place, at("runtime", check_reads(model.reference, model.source))));
    }
  }
  return suite;
}

// One side of a comparison may be given a target that none of the suite's cases has.
Result<> use_target(Suite& suite, const SubjectOptions& options) {
  if (options.side_target.empty() || make_cases(suite, {.targets = {options.side_target}}, {})) {
    return {};
  }
  TRY(check_known("target", options.side_target, names_in(all_targets(suite))));
  suite.benchmarks.resize(std::max<std::size_t>(suite.benchmarks.size(), 1));
  for (Benchmark& benchmark : suite.benchmarks) {
    benchmark.targets = {options.side_target};
  }
  return {};
}

// --device may name one of IREE's devices in place of one of the suite's.
void use_devices(Suite& suite, Strings& devices, Progress& progress) {
  for (std::string& device : devices) {
    if (has(with_families(names_in(suite.devices)), device) || !is_device_uri(device)) {
      continue;
    }
    const auto has_limits = [](const Benchmark& benchmark) { return !benchmark.limits.empty(); };
    if (std::ranges::any_of(suite.benchmarks, has_limits)) {
      progress.note(fmt::format("the suite has no device {}, so its limits do not apply there", device));
    }
    device = add_device(suite, device);
  }
}

Result<Subject> subject_of_suite(const std::string& subject, const Model& settings, SubjectOptions& options,
                                 Progress& progress) {
  Suite suite = TRY(load_suite(subject, options.selection, progress));
  TRY(apply_settings(settings, options.selection.models, suite, progress));
  use_devices(suite, options.selection.devices, progress);
  TRY(use_target(suite, options));
  std::vector<Case> cases = TRY(make_cases(suite, options.selection, options.flags));
  for (const Case& spec : cases) {
    if (is_compiled(spec.model) && !options.flags.compile.empty()) {
      progress.warn(fmt::format("{} is compiled already, so --flag does not apply to it", spec.model.name));
    }
    if (!options.has_other_side && settings.tolerance != Tolerance{} && !is_checked(spec.model)) {
      progress.warn(fmt::format(
        "{} has a tolerance but nothing to compare with; add --expected or --reference", spec.model.name));
    }
  }
  Subject loaded{{std::move(cases), suite.folder, suite.iree, suite.presets, suite.history}};
  if (options.shard && !options.selection.devices.empty()) {
    loaded.all_devices = devices_in(suite, options.selection);
  }
  return loaded;
}

Result<Subject> subject_of_bundle(const fs::path& folder, const Model& settings,
                                  const SubjectOptions& options, Progress& progress) {
  if (!options.flags.compile.empty() || picks_call(settings) || settings.reference.is_set() ||
      !settings.python.empty() || settings.allows_pickle) {
    return bad_input("{} is a bundle, whose imports, compiler flags, calls and references are fixed; give "
                     "those to `paceline build`",
                     display_path(folder));
  }
  Bundle bundle = TRY(read_bundle(folder));
  const Strings all_devices = devices_in(bundle.cases, options.selection);
  Plan plan{.cases = TRY(select_cases(std::move(bundle.cases), bundle.presets, options.selection)),
            .folder = folder};
  const bool same_cpu = bundle.cpu == hash_text(cpu_identity());
  for (Case& spec : plan.cases) {
    spec.flags = merge_flags(spec.flags, options.flags);
    spec.model.tolerance = overridden(spec.model.tolerance, settings.tolerance);
    spec.model.items = settings.items ? settings.items : spec.model.items;
    if (!same_cpu && flag_meaning_host(spec.flags.compile)) {
      progress.warn("this bundle was compiled for another machine's CPU, so it may be slower here or crash; "
                    "build it with --iree-llvmcpu-target-cpu set to this one");
    }
  }
  if (const Strings commands = commands_in(plan.cases); !commands.empty()) {
    progress.note("the devices of this bundle run these commands: " + printable(join(commands, "; ")));
  }
  // A bundle's modules need the runtime of the release that compiled them.
  const std::string version = bundle.built.toolchains.head.value_or(ToolchainRecord()).version;
  plan.iree = is_release(version) && !contains(version, "rc") ? version : "";
  return Subject{std::move(plan), std::move(bundle.built), all_devices};
}

// Joins the devices of a multi-device module into one, so that it becomes one case and not one per device.
void join_devices(SubjectOptions& options) {
  Strings& devices = options.selection.devices;
  if (devices.empty() && options.flags.run.named("device").words().size() > 1) {
    devices = {join(options.flags.run.take_all("device"), ",")};
  } else if (devices.size() > 1 && devices.size() == device_count(options.flags.compile)) {
    devices = {join(devices, ",")};
  }
}

} // namespace

Result<Model> model_named(const std::string& subject) {
  if (is_conformance_case(subject)) {
    Model model = TRY(read_conformance_case(absolute_path(subject)));
    model.flags.compile = flags_to_keep_f64(); // its data keeps the types of ONNX
    return model;
  }
  if (!is_model(subject)) {
    return bad_input("{} is not a model ({})", subject, join(model_endings(), ", "));
  }
  Model model{.name = file_name_of(subject).stem().string(), .source = resolve_location(subject, {})};
  // Nearly every file on the hub, and every checkpoint, has a generic name. The repository or folder says
  // more.
  const bool says_nothing = model.name == "model" || glob_match("model-*-of-*", model.name) ||
                            model.name.starts_with("pytorch_model");
  const Frontend* const frontend = frontend_for(subject);
  if (is_on_hub(subject) && (says_nothing || is_repository(subject))) {
    model.name = TRY(parse_hub_address(subject)).name;
  } else if (says_nothing && frontend != nullptr && frontend->is_checkpoint && !is_url(subject)) {
    model.name = fs::path(model.source).parent_path().filename().string();
  }
  TRY(check_name(model.name));
  return model;
}

void note_place_in_run(Subject& subject, const Selection& selection) {
  std::optional<ShardRecord>& shard = subject.plan.shard;
  if (subject.built && subject.built->shard) {
    Strings chosen;
    for (const Strings& part :
         {selection.presets, selection.models, selection.targets, selection.devices, selection.filters}) {
      chosen.push_back(shell_line(part));
    }
    shard = shard_within(*subject.built->shard, shard, chosen);
  }
  if (shard && !selection.devices.empty()) {
    shard->devices = selection.devices;
    shard->all_devices = subject.all_devices;
  }
}

Result<Costs> shard_costs(const SubjectOptions& options) {
  Costs costs;
  if (options.shard && !options.shard_costs.empty()) {
    const Record record = TRY(read_record(options.shard_costs));
    for (const CaseResult& result : record.cases) {
      costs[result.id] = result.elapsed.count();
    }
  }
  return costs;
}

Result<Subject> load_subject(const std::string& name, SubjectOptions options, Progress& progress) {
  if (is_model(name)) {
    join_devices(options);
  }
  const Model settings = TRY(settings_of(options, progress));
  const bool is_bundle = !name.empty() && is_file(fs::path(name) / k_bundle_file);
  Subject subject = TRY(is_bundle ? subject_of_bundle(absolute_path(name), settings, options, progress)
                                  : subject_of_suite(name, settings, options, progress));
  Plan& plan = subject.plan;
  if (plan.cases.empty()) {
    return fail(
      ErrorKind::nothing_selected,
      "no case is selected; `paceline plan` without the selection lists all ids, and a --filter must "
      "match a whole id, as 'mlp/*' does");
  }
  for (Case& spec : plan.cases) {
    spec.trace = options.trace.value_or(spec.trace);
  }
  plan.gates = count_gates(plan.cases);
  plan.shard = keep_shard(plan.cases, options.shard, TRY(shard_costs(options)));
  note_place_in_run(subject, options.selection);
  return subject;
}

} // namespace paceline
