#include "legacy/config.hpp"

#include "base/json/json.hpp"
#include "base/json/json5.hpp"
#include "plan/model_settings.hpp"

namespace paceline {
namespace {

// One entry of a `keyed_obj_map`.
struct Keyed {
  std::string key;
  const Json* fields = nullptr;

  Result<std::string> text(std::string_view name) const {
    const auto* value = (*fields)[name].get_if<std::string>();
    return value != nullptr ? Result<std::string>(*value) : bad_input("{} has no text `{}`", key, name);
  }

  Result<Strings> texts(std::string_view name) const {
    const auto* items = (*fields)[name].get_if<Json::Array>();
    const auto is_text = [](const Json& item) { return item.get_if<std::string>() != nullptr; };
    if (items == nullptr || !std::ranges::all_of(*items, is_text)) {
      return bad_input("{} has no list of texts `{}`", key, name);
    }
    Strings values(items->size());
    std::ranges::transform(*items, values.begin(), &Json::text);
    return values;
  }
};

class Packed {
public:
  explicit Packed(const Json& packed) {
    for (const Json::Member& member : packed["keyed_obj_map"].members()) {
      m_objects.emplace(member.key, &member.value);
    }
  }

  Result<Keyed> find(std::string_view type, std::string_view id) const {
    const auto found = m_objects.find(fmt::format("{}:{}", type, id));
    if (found == m_objects.end()) {
      return bad_input("`keyed_obj_map` lacks {}:{}; export the config again", type, printable(id));
    }
    return Keyed{found->first, found->second};
  }

  Result<Keyed> follow(const Keyed& from, std::string_view field, std::string_view type) const {
    return find(type, TRY(from.text(field)));
  }

private:
  std::map<std::string, const Json*> m_objects;
};

Result<LegacyModule> module_in(const Packed& packed, std::string_view id) {
  const Keyed generation = TRY(packed.find("iree_module_generation_configs", id));
  const Keyed compile = TRY(packed.follow(generation, "compile_config", "iree_compile_configs"));
  const Keyed imported = TRY(packed.follow(generation, "imported_model", "iree_imported_models"));
  const Keyed importer = TRY(packed.follow(imported, "import_config", "iree_import_configs"));
  const Keyed model = TRY(packed.follow(imported, "model", "models"));
  LegacyModule module{.id = std::string(id)};
  module.name = TRY(generation.text("name"));
  module.model_name = TRY(model.text("name"));
  module.model_tags = TRY(model.texts("tags"));
  module.source_type = TRY(model.text("source_type"));
  module.source_url = TRY(model.text("source_url"));
  module.function = TRY(model.text("entry_function"));
  module.input_types = TRY(model.texts("input_types"));
  if (!(*model.fields)["external_param_urls"].is_null()) { // earlier configs do not have it
    module.parameters = TRY(model.texts("external_param_urls"));
  }
  module.imported_name = TRY(imported.text("name"));
  module.import_tool = TRY(importer.text("tool"));
  module.import_flags = TRY(importer.texts("import_flags"));
  module.compile_tags = TRY(compile.texts("tags"));
  module.compile_flags = TRY(generation.texts("compile_flags"));
  return module;
}

Result<LegacyRun> run_in(const Packed& packed, std::string_view id) {
  const Keyed config = TRY(packed.find("iree_e2e_model_run_configs", id));
  const Keyed execution =
    TRY(packed.follow(config, "module_execution_config", "iree_module_execution_configs"));
  const Keyed device = TRY(packed.follow(config, "target_device_spec", "device_specs"));
  const std::string module_id = TRY(config.text("module_generation_config"));
  LegacyRun run{.id = std::string(id)};
  run.name = TRY(config.text("name"));
  run.module = TRY(module_in(packed, module_id));
  run.driver = TRY(execution.text("driver"));
  run.loader = TRY(execution.text("loader"));
  run.tags = TRY(execution.texts("tags"));
  run.flags = TRY(config.texts("run_flags"));
  for (const Json& core : (*device.fields)["device_parameters"]["cpu_params"]["pinned_cores"].items()) {
    const auto number = parse_number<std::uint16_t>(trim(core.dump()));
    if (!number) {
      return bad_input("`pinned_cores` of {} must be numbers of CPUs", device.key);
    }
    run.cores.push_back(*number);
  }
  return run;
}

template <typename T>
Result<std::vector<T>> unpack(const Json& json, Result<T> (*read)(const Packed&, std::string_view)) {
  if (json["root_obj"].get_if<Json::Array>() == nullptr) {
    return bad_input("it has no `root_obj` where this kind of config has one; is it of the other kind?");
  }
  const Packed packed(json);
  std::vector<T> items;
  for (const Json& id : json["root_obj"].items()) {
    items.push_back(TRY(read(packed, id.text())));
  }
  return items;
}

Result<std::vector<LegacyDevice>> devices_in(const Json& json) {
  if (json.get_if<Json::Object>() == nullptr) {
    return bad_input("an execution config is an object with a member for each device");
  }
  std::vector<LegacyDevice> devices;
  for (const auto& [name, entry] : json.members()) {
    LegacyDevice device{.name = name, .platform = entry["host_environment"]["platform"].text()};
    // Before there were shards, a device held its runs itself.
    if (!entry["run_configs"].is_null()) {
      device.shards.push_back({0, TRY(unpack(entry["run_configs"], run_in))});
    } else if (entry["shards"].is_null()) {
      return bad_input("`{}` has no `shards`, so this is no execution config", printable(name));
    }
    for (const Json& shard : entry["shards"].items()) {
      const auto index = parse_number<std::uint64_t>(trim(shard["index"].dump()));
      if (!index) {
        return bad_input("a shard of {} has no `index`", printable(name));
      }
      device.shards.push_back({*index, TRY(unpack(shard["run_configs"], run_in))});
    }
    devices.push_back(std::move(device));
  }
  return devices;
}

// Replaces each unsafe character with one underscore, even if it has several bytes in UTF-8.
std::string safe(std::string_view name) {
  std::string result;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80U) {
      result += std::isalnum(byte) != 0 || c == '-' || c == '.' ? c : '_';
    }
  }
  return result;
}

} // namespace

Result<std::vector<LegacyDevice>> read_execution_config(const fs::path& file) {
  const Json json = TRY(read_json_file(file));
  return at(display_path(file), devices_in(json));
}

Result<std::vector<LegacyModule>> read_compilation_config(const fs::path& file) {
  const Json json = TRY(read_json_file(file));
  return at(display_path(file), unpack(json["generation_configs"], module_in));
}

std::string legacy_source_name(std::string_view model_name, std::string_view source_url) {
  fs::path file = file_name_of(source_url);
  while (file.extension() == ".tar" || file.extension() == ".gz") {
    file = file.stem();
  }
  const std::string name = file.string();
  return safe(fmt::format("model_{}{}", model_name, name.substr(std::min(name.find('.', 1), name.size()))));
}

std::string legacy_module_folder(std::string_view module_name) {
  return "iree_module_" + safe(module_name);
}

std::string legacy_imported_name(std::string_view imported_name) {
  return fmt::format("iree_{}.mlir", safe(imported_name));
}

std::string legacy_spelling(std::string_view enum_name) {
  return replace_all(to_lower(enum_name), "_", "-");
}

Strings with_placeholder(Strings flags, std::string_view placeholder, std::string_view value) {
  for (std::string& flag : flags) {
    flag = replace_all(flag, placeholder, value);
  }
  return flags;
}

Result<Case> case_of(const LegacyRun& run, const std::string& artifacts, std::string_view gpu_id) {
  const LegacyModule& module = run.module;
  Case spec{.trace = TraceLevel::off, .own_id = run.name};
  Model& model = spec.model;
  model.name = module.model_name;
  model.source = fmt::format("{}{}{}/{}", artifacts, artifacts.ends_with('/') ? "" : "/",
                             legacy_module_folder(module.name), k_legacy_module_file);
  model.function = module.function;
  for (const std::string& type : module.input_types) {
    model.inputs.push_back(TRY(at(run.name, parse_value(type + "=0"))));
  }
  for (const std::string& parameters : module.parameters) {
    model.parameters.push_back(parse_parameters(parameters, absolute_path(".")));
  }
  FlagList flags(with_placeholder(run.flags, k_legacy_gpu_id, gpu_id));
  TRY(at(run.name, adopt_run_flags(model, flags, absolute_path("."))));
  spec.device.driver = flags.take("device").value_or(legacy_spelling(run.driver));
  spec.device.transport.cores = run.cores;
  spec.flags.benchmark = std::move(flags);
  spec.flags.compile = FlagList(module.compile_flags); // to check that the module supports a --batch_size
  return spec;
}

} // namespace paceline
