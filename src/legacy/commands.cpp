#include "legacy/commands.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_rule = "################\n\n";

std::string command_line(Strings words, const Strings& flags) {
  append(words, flags);
  return shell_line(words);
}

std::string build_steps(const LegacyModule& module, const fs::path& artifacts) {
  const fs::path folder = artifacts / legacy_module_folder(module.name);
  const std::string source = artifacts / legacy_source_name(module.model_name, module.source_url);
  std::string mlir = source;
  std::string importing = "# (Source model is already in MLIR)";
  if (module.import_tool != "NONE") {
    mlir = artifacts / legacy_imported_name(module.imported_name);
    importing = command_line(
      {module.import_tool == "TF_IMPORTER" ? "iree-import-tf" : "iree-import-tflite", source, "-o", mlir},
      with_placeholder(module.import_flags, "${ENTRY_FUNCTION}", module.function));
  }
  const std::string compiling =
    command_line({"iree-compile", mlir, "-o", (folder / k_legacy_module_file).string()},
                 with_placeholder(module.compile_flags, k_legacy_module_dir, folder.string()));
  return fmt::format("Compile Module:\n{}\n\nImport Model:\n{}\n\n", compiling, importing);
}

std::string run_step(const LegacyRun& run, const fs::path& artifacts) {
  Strings flags = with_placeholder(run.flags, k_legacy_gpu_id, "0");
  for (const std::string& type : run.module.input_types) {
    flags.push_back(fmt::format("--input={}=0", type));
  }
  const fs::path file = artifacts / legacy_module_folder(run.module.name) / k_legacy_module_file;
  return fmt::format("Run Module:\n{}\n\n",
                     command_line({"iree-benchmark-module", "--module=" + file.string()}, flags));
}

} // namespace

std::string dump_commands(const std::vector<LegacyDevice>& devices, const std::vector<LegacyModule>& modules,
                          const fs::path& artifacts, std::string_view only_id) {
  std::string text;
  for (const LegacyDevice& device : devices) {
    for (const LegacyShard& shard : device.shards) {
      for (const LegacyRun& run : shard.runs) {
        if (only_id.empty() || run.id == only_id) {
          text +=
            fmt::format("{}Execution Benchmark ID: {}\nName: {}\nTarget Device: {}\nShard: {} / {}\n\n{}{}",
                        k_rule, run.id, run.name, device.name, shard.index, device.shards.size(),
                        run_step(run, artifacts), build_steps(run.module, artifacts));
        }
      }
    }
  }
  for (const LegacyModule& module : modules) {
    if (only_id.empty() || module.id == only_id) {
      text += fmt::format("{}Compilation Benchmark ID: {}\nName: {}\n\n{}", k_rule, module.id, module.name,
                          build_steps(module, artifacts));
    }
  }
  return printable(text);
}

} // namespace paceline
