#include "legacy/export.hpp"

#include "iree/flags/compiler_flags.hpp"
#include "legacy/packing.hpp"

namespace paceline {
namespace {

Json device_entry(const std::vector<const Case*>& cases, std::size_t shard_count) {
  Json::Array shards;
  for (std::size_t index = 0; index < shard_count; ++index) {
    LegacyPacker packer;
    for (std::size_t i = index; i < cases.size(); i += shard_count) {
      packer.add_run(*cases[i]);
    }
    shards.emplace_back(Json::Object{
      {"index", index}, {"module_dir_paths", packer.module_folders()}, {"run_configs", packer.packed()}});
  }
  const Json::Object host{{"platform", "linux"}, {"architecture", legacy_target_of(*cases.front())->host}};
  return Json::Object{{"host_environment", host}, {"shards", shards}};
}

} // namespace

Result<ShardCounts> parse_shard_counts(std::string_view text) {
  constexpr std::size_t k_most_shards = 10'000;
  ShardCounts counts;
  for (const std::string_view entry : split_words(text, ",")) {
    const auto parts = split_once(entry, "=");
    const std::size_t count = parts ? parse_number<std::size_t>(trim(parts->second)).value_or(0) : 0;
    if (!parts || count == 0 || count > k_most_shards) {
      return bad_input("'{}' is not DEVICE=COUNT or default=COUNT, with a count from 1 to {}", entry,
                       k_most_shards);
    }
    counts[std::string(trim(parts->first))] = count;
  }
  return counts;
}

Result<> check_exportable(const Case& spec, LegacyKind kind) {
  const auto refuse = [&](std::string_view what) {
    return bad_input("{}: the old format cannot describe {}; leave the case out with --presets", spec.id(),
                     what);
  };
  if (is_compiled(spec.model) || !spec.model.modules.empty()) {
    return refuse("a module that is compiled already");
  }
  if (!spec.model.sequence.empty()) {
    return refuse("a sequence of calls");
  }
  if (legacy_target_of(spec) == nullptr) {
    return refuse("a backend other than llvm-cpu, vmvx, cuda and vulkan");
  }
  if (kind == LegacyKind::compilation) {
    return {};
  }
  if (!has(Strings{"local-task", "local-sync", "cuda", "vulkan"}, driver_name(spec.device))) {
    return refuse("the driver " + spec.device.driver);
  }
  const auto is_tensor = [](const Value& input) {
    return !input.storage && (input.has_type() || input.names_file());
  };
  return std::ranges::all_of(spec.model.inputs, is_tensor) ? Result<>()
                                                           : refuse("an input that is no tensor");
}

Strings legacy_compile_flags(const Case& spec, LegacyKind kind) {
  if (kind == LegacyKind::execution) {
    return spec.flags.compile.words();
  }
  FlagList added{"--iree-vm-emit-polyglot-zip=true", "--iree-llvmcpu-debug-symbols=false"};
  added.append(flags_to_dump_statistics(fmt::format("{}/scheduling_stats.json", k_legacy_module_dir)));
  return merge_flags(spec.flags.compile, added).words();
}

Json execution_config(const std::vector<Case>& cases, const ShardCounts& counts) {
  std::map<std::string, std::vector<const Case*>> by_device;
  for (const Case& spec : cases) {
    by_device[spec.device.name].push_back(&spec);
  }
  Json::Object devices;
  for (const auto& [name, of_device] : by_device) {
    const auto count = counts.find(counts.contains(name) ? name : "default");
    devices.push_back({name, device_entry(of_device, count != counts.end() ? count->second : 1)});
  }
  return devices;
}

Json compilation_config(const std::vector<Case>& cases) {
  LegacyPacker packer;
  for (const Case& spec : cases) {
    packer.add_twin(spec);
  }
  return Json::Object{{"module_dir_paths", packer.module_folders()}, {"generation_configs", packer.packed()}};
}

} // namespace paceline
