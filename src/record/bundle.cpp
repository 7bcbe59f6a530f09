#include "record/bundle.hpp"

#include "base/json/fields.hpp"
#include "base/json/json5.hpp"
#include "device/remote.hpp"
#include "record/record_json.hpp"

namespace paceline {

// These keys are a promise to users: add to them, and never rename or remove one.

Strings json_form(const std::same_as<FlagList> auto& flags) {
  return flags.words();
}

Result<> read_json_form(const Strings& words, std::same_as<FlagList> auto& flags) {
  flags = FlagList(words);
  return {};
}

std::string json_form(const std::same_as<Value> auto& value) {
  return to_string(value);
}

Result<> read_json_form(std::string_view text, std::same_as<Value> auto& value) {
  value = TRY(parse_value(text));
  return {};
}

void json_fields(auto& field, Is<Parameters> auto& parameters) {
  field("scope", parameters.scope);
  field("file", parameters.location);
}

void json_fields(auto& field, Is<Reference> auto& reference) {
  field("target", reference.target);
  // onnxruntime is stored as a boolean key of its own. Any other runtime is stored by name under `runtime`.
  constexpr const char* k_first_runtime = "onnxruntime";
  bool is_first_runtime = reference.runtime == k_first_runtime;
  field(k_first_runtime, is_first_runtime);
  if constexpr (k_is_read<decltype(reference)>) {
    reference.runtime = is_first_runtime ? k_first_runtime : "";
  }
  if (!is_first_runtime && (k_is_read<decltype(reference)> || !reference.runtime.empty())) {
    field("runtime", reference.runtime);
  }
}

void json_fields(auto& field, Is<Tolerance> auto& tolerance) {
  field("atol", tolerance.atol);
  field("rtol", tolerance.rtol);
  field("ulps", tolerance.ulps);
  field("cosine", tolerance.cosine);
  field("int_atol", tolerance.int_atol);
}

void json_fields(auto& field, Is<Flags> auto& flags) {
  field("compile", flags.compile);
  field("run", flags.run);
  field("benchmark", flags.benchmark);
}

void json_fields(auto& field, Is<CallValue> auto& given) {
  field("buffer", given.buffer);
  if (given.buffer.empty()) {
    field("value", given.value);
    field("variation", given.variation);
    field("step", given.step);
  }
}

void json_fields(auto& field, Is<SequenceCall> auto& call) {
  field("function", call.function);
  field("repeat", call.repeat);
  field("inputs", call.inputs);
  field("results", call.results);
  field("expected", call.expected);
}

void json_fields(auto& field, Is<Buffer> auto& buffer) {
  field("name", buffer.name);
  field("initial", buffer.initial);
  field("expected", buffer.expected);
}

void json_fields(auto& field, Is<Items> auto& items) {
  field("count", items.count);
  field("unit", items.unit);
}

void json_fields(auto& field, Is<Model> auto& model) {
  field("name", model.name);
  field("source", model.source);
  field("function", model.function);
  field("inputs", model.inputs);
  field("parameters", model.parameters);
  field("modules", model.modules);
  field("expected", model.expected);
  field("reference", model.reference);
  field("tolerance", model.tolerance);
  field("flags", model.flags);
  if (k_is_read<decltype(model)> || !model.sequence.empty()) {
    field("buffers", model.sequence.buffers);
    field("calls", model.sequence.calls);
  }
  if (k_is_read<decltype(model)> || model.items) {
    field("items", model.items);
  }
}

void json_fields(auto& field, Is<DeviceSpec> auto& device) {
  field("name", device.name);
  field("driver", device.driver);
  field("wrapper", device.transport.wrapper);
  field("env", device.transport.env);
  field("cores", device.transport.cores);
  for (const RemoteTransport& remote : remote_transports()) {
    Strings address = device.transport.kind == remote.kind ? device.transport.address : Strings();
    field(remote.key, address);
    if constexpr (k_is_read<decltype(device)>) {
      if (!address.empty()) {
        device.transport.kind = remote.kind;
        device.transport.address = std::move(address);
      }
    }
  }
  field("arch", device.arch);
  field("expect", device.expect);
  field("before", device.before);
  field("after", device.after);
  field("runtime", device.runtime);
  field("traced_runtime", device.traced_runtime);
  field("kernel_zone", device.kernel_zone);
  field("allow_broadcast", device.allows_broadcast);
  field("warmup_ns", device.warmup);
  field("flags", device.flags);
}

void json_fields(auto& field, Is<ReferenceBuild> auto& build) {
  field("module", build.module);
  field("flags", build.flags);
  field("device", build.device);
}

void json_fields(auto& field, Is<Limit> auto& limit) {
  field("metric", limit.metric);
  field("bound", limit.bound);
}

void json_fields(auto& field, Is<ExpectedFailure> auto& xfail) {
  field("stage", xfail.stage);
  field("reason", xfail.reason);
}

void json_fields(auto& field, Is<PackedFacts> auto& facts) {
  field("keeps_state", facts.effects.keeps_state);
  field("changes_arguments", facts.effects.changes_arguments);
  field("effects_are_unknown", facts.effects.are_unknown);
  field("call_driver", facts.call_driver);
  field("inputs_are_made_up", facts.inputs_are_made_up);
  field("takes_any_integers", facts.takes_any_integers);
}

void json_fields(auto& field, Is<Case> auto& spec) {
  field("model", spec.model);
  field("target", spec.target);
  field("device", spec.device);
  field("flags", spec.flags);
  field("reference_build", spec.reference_build);
  field("limits", spec.limits);
  field("xfail", spec.xfail);
  field("skip", spec.skip);
  field("presets", spec.presets);
  field("trace", spec.trace);
  if (k_is_read<decltype(spec)> || spec.packed) {
    field("packed", spec.packed);
  }
}

void json_fields(auto& field, Is<Preset> auto& preset) {
  field("name", preset.name);
  field("trace", preset.trace);
}

void json_fields(auto& field, Is<Bundle> auto& bundle) {
  field("format", bundle.format);
  field("cpu", bundle.cpu);
  field("presets", bundle.presets);
  field("cases", bundle.cases);
}

std::string packed_name(const std::string& sha256, const fs::path& original) {
  return fmt::format("files/{}{}", sha256.substr(0, 20), original.extension().string());
}

Result<> check_packed(const fs::path& file, const std::string& sha256) {
  if (fs::path(packed_name(sha256, file)).filename() != file.filename()) {
    return bad_input("{} is not the file that the bundle was built with; copy or build the bundle again",
                     display_path(file));
  }
  return {};
}

Strings commands_in(const std::vector<Case>& cases) {
  Strings commands;
  const auto add_those_of = [&](const DeviceSpec& device) {
    const auto remote = remote_of(device.transport.kind);
    Strings way = device.transport.address;
    if (remote) {
      way.insert(way.begin(), remote->key);
    }
    for (const Strings& command : {way, device.transport.wrapper, device.before, device.after}) {
      if (!command.empty() && !has(commands, shell_line(command))) {
        commands.push_back(shell_line(command));
      }
    }
  };
  for (const Case& spec : cases) {
    add_those_of(spec.device);
    if (spec.reference_build) {
      add_those_of(spec.reference_build->device);
    }
  }
  return commands;
}

Json case_to_json(const Case& spec) {
  return to_json(spec);
}

Result<std::string> bundle_to_text(const Bundle& bundle) {
  Json::Object members = to_json(bundle).members();
  members.push_back({"built", record_to_json(bundle.built)});
  std::string text = Json(std::move(members)).dump();
  if (text.size() > k_largest_file || !check_value_count(text, k_most_json_values)) {
    return bad_input("{} cases are too many for one bundle; build them in parts, with --shard",
                     bundle.cases.size());
  }
  return text;
}

namespace {

Result<> check_address_of(const DeviceSpec& device) {
  if (const auto remote = remote_of(device.transport.kind)) {
    return at(fmt::format("`{}` of the device {}", remote->key, device.name),
              remote->check_address(device.transport.address));
  }
  return {};
}

} // namespace

Result<Bundle> read_bundle(const fs::path& folder) {
  const fs::path file = folder / k_bundle_file;
  const Json json = TRY(read_json_file(file));
  if (json["format"].number() != k_bundle_format) {
    return bad_input("{} is not a bundle of format {}; build it again, or update paceline",
                     display_path(file), k_bundle_format);
  }
  Bundle bundle = TRY(at(display_path(file), from_json<Bundle>(json)));
  bundle.built = TRY(at(display_path(file), record_from_json(json["built"])));
  const auto make_absolute = [&](std::string_view /*role*/, std::string& location) {
    location = absolute_path(location, folder).string();
    return Result<>();
  };
  for (Case& spec : bundle.cases) {
    spec.model.place = display_path(file);
    TRY(at(spec.model.place, check_address_of(spec.device)));
    TRY(at(spec.model.place, check_call_count(spec.model.sequence)));
    TRY(for_each_location(spec.model, make_absolute));
    PackedFacts& facts =
      spec.packed.emplace(spec.packed.value_or(PackedFacts{.effects = {.are_unknown = true}}));
    if (!facts.call_driver.empty()) {
      TRY(make_absolute("", facts.call_driver));
    }
    if (spec.reference_build) {
      TRY(at(spec.model.place, check_address_of(spec.reference_build->device)));
      TRY(make_absolute("", spec.reference_build->module));
    }
  }
  return bundle;
}

} // namespace paceline
