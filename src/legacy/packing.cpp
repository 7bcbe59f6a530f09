#include "legacy/packing.hpp"

#include "base/hash.hpp"
#include "base/process/architecture.hpp"

namespace paceline {
namespace {

constexpr const char* k_default_input = "8d4a034e-944d-4725-8402-d6f6e61be93c";

struct PackedImporter {
  const char* id;
  const char* name;
  const char* dialect;
  const char* source_type;
};

PackedImporter importer_of(const Case& spec) {
  if (spec.flags.compile.value("iree-input-type").value_or("").starts_with("stablehlo")) {
    return {"8b2df698-f3ba-4207-8696-6c909776eac4", "stablehlo", "STABLEHLO", "EXPORTED_STABLEHLO_MLIR"};
  }
  return {"8afc4561-e84d-4a91-af55-2b1917465fcc", "linalg", "NONE", "EXPORTED_LINALG_MLIR"};
}

// The old pipeline assigned these ids by hand. Here they are hashed from the name, so they are as stable as
// it is.
std::string leaf_id(std::string_view type, std::string_view name) {
  const std::string hash = Hasher().field(type).field(name).finish();
  return fmt::format("{}-{}-{}-{}-{}", hash.substr(0, 8), hash.substr(8, 4), hash.substr(12, 4),
                     hash.substr(16, 4), hash.substr(20, 12));
}

std::string composite_id(Strings keys) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i] = fmt::format("{}-{}", i, keys[i]);
  }
  return hash_text(join(keys, ":"));
}

struct ModuleNames {
  std::string model_id;
  std::string imported_id;
  std::string imported;
  Strings compile_tags;
  std::string compile_id;
  std::string compile;
  std::string id;
};

ModuleNames module_names(const Case& spec, LegacyKind kind) {
  const PackedImporter importer = importer_of(spec);
  const char* const target = legacy_target_of(spec)->name;
  ModuleNames names{.model_id = leaf_id("model", spec.model.name), .compile_tags = {spec.target}};
  names.imported_id = composite_id({names.model_id, importer.id});
  names.imported = fmt::format("{}({})", spec.model.name, importer.name);
  names.compile_id = leaf_id(target, spec.target);
  if (kind == LegacyKind::compilation) {
    names.compile_tags.emplace_back("compile-stats");
    names.compile_id += "-compile-stats";
  }
  names.compile = fmt::format("[{}][{}]", target, join(names.compile_tags, ","));
  names.id = composite_id({names.imported_id, names.compile_id});
  return names;
}

Json::Object model_fields(const Case& spec, const std::string& id) {
  const Model& model = spec.model;
  Json::Array types;
  for (const Value& input : model.inputs) {
    types.emplace_back(to_string(input.type));
  }
  Json::Array parameters;
  for (const auto& [scope, location] : model.parameters) {
    parameters.emplace_back(scope.empty() ? location : fmt::format("{}={}", scope, location));
  }
  return {{"id", id},
          {"name", model.name},
          {"tags", Json::Array()},
          {"source_type", importer_of(spec).source_type},
          {"source_url", model.source},
          {"entry_function", model.function},
          {"input_types", types},
          {"input_url", Json()},
          {"expected_output_url", Json()},
          {"verify_params", Json::Array()},
          {"external_param_urls", parameters}};
}

Json pinning_of(const DeviceSpec& device) {
  const std::vector<int>& cores = device.transport.cores;
  return cores.empty() ? Json()
                       : Json(Json::Object{{"pinned_cores", Json::Array(cores.begin(), cores.end())}});
}

std::string enum_spelling(std::string_view name) {
  std::string result;
  for (const char c : name) {
    result += c == '-' || c == '.' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  }
  return result;
}

} // namespace

const LegacyTarget* legacy_target_of(const Case& spec) {
  static constexpr auto k_targets = std::to_array<std::pair<std::string_view, LegacyTarget>>({
    {"vmvx", {"vmvx-generic-vmvx-vmvx", "VMVX", "VMVX_GENERIC", "VMVX", "VMVX_MODULE", "x86_64"}},
    {"cuda", {"cuda-sm_80-linux_gnu-cuda", "CUDA", "CUDA_SM80", "LINUX_GNU", "NONE", "x86_64"}},
    {"vulkan",
     {"nvidia-ampere-vulkan_linux-vulkan_spirv", "VULKAN_SPIRV", "NVIDIA_AMPERE", "VULKAN_LINUX", "NONE",
      "x86_64"}},
    {"x86_64",
     {"x86_64-cascadelake-linux_gnu-llvm_cpu", "LLVM_CPU", "X86_64_CASCADELAKE", "LINUX_GNU", "EMBEDDED_ELF",
      "x86_64"}},
    {"aarch64",
     {"armv8.2-a-generic-linux_gnu-llvm_cpu", "LLVM_CPU", "ARMV8_2_A_GENERIC", "LINUX_GNU", "EMBEDDED_ELF",
      "armv8.2-a"}},
    {"riscv64",
     {"riscv_64-generic-linux_gnu-llvm_cpu", "LLVM_CPU", "RV64_GENERIC", "LINUX_GNU", "EMBEDDED_ELF",
      "riscv_64"}},
    {"riscv32",
     {"riscv_32-generic-linux_gnu-llvm_cpu", "LLVM_CPU", "RV32_GENERIC", "LINUX_GNU", "EMBEDDED_ELF",
      "riscv_32"}},
  });
  std::string backend;
  for (const char* name :
       {"iree-hal-target-device", "iree-hal-local-target-device-backends", "iree-hal-target-backends"}) {
    backend = spec.flags.compile.value(name).value_or(backend);
  }
  if (backend == "llvm-cpu" || backend == "local") {
    backend = spec.flags.compile.value("iree-llvmcpu-target-triple").value_or(host_architecture());
  }
  for (const auto& [start, target] : k_targets) {
    if (backend.starts_with(start)) {
      return &target;
    }
  }
  return nullptr;
}

std::string legacy_module_name(const Case& spec, LegacyKind kind) {
  const ModuleNames names = module_names(spec, kind);
  return fmt::format("{} {}", names.imported, names.compile);
}

Json json_list(const Strings& texts) {
  return Json::Array(texts.begin(), texts.end());
}

void LegacyPacker::add(std::string_view type, const std::string& id, Json::Object fields) {
  if (const auto [key, is_new] = m_keys.insert(fmt::format("{}:{}", type, id)); is_new) {
    m_objects.push_back({*key, std::move(fields)});
  }
}

void LegacyPacker::add_module(const Case& spec, LegacyKind kind) {
  const ModuleNames names = module_names(spec, kind);
  const std::string name = legacy_module_name(spec, kind);
  const PackedImporter importer = importer_of(spec);
  const LegacyTarget& target = *legacy_target_of(spec);
  m_folders.insert(legacy_module_folder(name));
  add("iree_module_generation_configs", names.id,
      {{"composite_id", names.id},
       {"name", name},
       {"tags", Json::Array()},
       {"presets", json_list(kind == LegacyKind::compilation ? spec.presets : Strings())},
       {"imported_model", names.imported_id},
       {"compile_config", names.compile_id},
       {"compile_flags", json_list(legacy_compile_flags(spec, kind))}});
  add("iree_imported_models", names.imported_id,
      {{"composite_id", names.imported_id},
       {"name", names.imported},
       {"model", names.model_id},
       {"import_config", importer.id}});
  add("models", names.model_id, model_fields(spec, names.model_id));
  add("iree_import_configs", importer.id,
      {{"id", importer.id},
       {"name", importer.name},
       {"tool", "NONE"},
       {"dialect_type", importer.dialect},
       {"import_flags", Json::Array()}});
  const Json compile_target = Json::Object{{"target_backend", target.backend},
                                           {"target_architecture", target.architecture},
                                           {"target_abi", target.abi}};
  add("iree_compile_configs", names.compile_id,
      {{"id", names.compile_id},
       {"name", names.compile},
       {"tags", json_list(names.compile_tags)},
       {"compile_targets", Json::Array(1, compile_target)},
       {"extra_flags", Json::Array()}});
}

void LegacyPacker::add_twin(const Case& spec) {
  const std::string id = module_names(spec, LegacyKind::compilation).id;
  if (!m_keys.contains("iree_module_generation_configs:" + id)) {
    m_roots.emplace_back(id);
    add_module(spec, LegacyKind::compilation);
  }
}

void LegacyPacker::add_run(const Case& spec) {
  const LegacyTarget& target = *legacy_target_of(spec);
  const std::string module_id = module_names(spec, LegacyKind::execution).id;
  const std::string driver = enum_spelling(driver_name(spec.device));
  const Strings tags{"full-inference", "default-flags"};
  const std::string execution =
    fmt::format("{}({})[{}]", to_lower(driver), to_lower(target.loader), join(tags, ","));
  const std::string execution_id = leaf_id("execution", execution);
  const char* const device_tag = is_cpu(spec.device) ? "cpu" : "gpu";
  const std::string device = fmt::format("{}[{}]", spec.device.name, device_tag);
  const std::string device_id = leaf_id(target.architecture, device);
  const std::string id = composite_id({module_id, execution_id, device_id, k_default_input});

  Strings flags{"--function=" + spec.model.function};
  append(flags, merge_flags(spec.flags.run, spec.flags.benchmark).words());
  flags.push_back("--device=" + (spec.device.driver == "cuda" ? fmt::format("cuda://{}", k_legacy_gpu_id)
                                                              : spec.device.driver));

  m_roots.emplace_back(id);
  add("iree_e2e_model_run_configs", id,
      {{"composite_id", id},
       {"name", fmt::format("{} {} with default @ {}", legacy_module_name(spec, LegacyKind::execution),
                            execution, device)},
       {"tags", Json::Array()},
       {"presets", json_list(spec.presets)},
       {"module_generation_config", module_id},
       {"module_execution_config", execution_id},
       {"target_device_spec", device_id},
       {"input_data", k_default_input},
       {"run_flags", json_list(flags)},
       {"tool", "IREE_BENCHMARK_MODULE"}});
  add_module(spec, LegacyKind::execution);
  add("iree_module_execution_configs", execution_id,
      {{"id", execution_id},
       {"name", execution},
       {"tags", json_list(tags)},
       {"loader", target.loader},
       {"driver", driver},
       {"extra_flags", Json::Array()}});
  add("device_specs", device_id,
      {{"id", device_id},
       {"name", device},
       {"device_name", spec.device.name},
       {"tags", json_list(Strings(1, device_tag))},
       {"host_environment", "LINUX_" + enum_spelling(target.host)},
       {"architecture", target.architecture},
       {"device_parameters", Json::Object{{"cpu_params", pinning_of(spec.device)}}}});
  add("model_input_data", k_default_input, {{"id", k_default_input}, {"name", "default"}});
}

Json LegacyPacker::module_folders() const {
  return Json::Array(m_folders.begin(), m_folders.end());
}

Json LegacyPacker::packed() const {
  return Json::Object{{"root_obj", m_roots}, {"keyed_obj_map", m_objects}};
}

} // namespace paceline
