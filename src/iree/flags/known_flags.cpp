#include "iree/flags/known_flags.hpp"

#include <array>

namespace paceline {
namespace {

struct KnownFlag {
  FlagTrait trait;
  std::string_view pattern; // for the name
};

constexpr auto k_known_flags = [] {
  using enum FlagTrait;
  return std::to_array<KnownFlag>({
    {repeats, "iree-hal-target-device"},
    {repeats, "iree-hal-target-backends"},
    {repeats, "iree-hal-local-*-backends"},
    {repeats, "iree-plugin"},
    {repeats, "iree-load-plugin"},
    {repeats, "iree-link-bitcode"},
    {repeats, "iree-hal-substitute-executable-source"},
    {repeats, "iree-hal-substitute-executable-configuration"},
    {repeats, "iree-hal-substitute-executable-object"},
    {repeats, "iree-hal-executable-object-search-path"},
    {repeats, "iree-hal-preprocess-executables-with"},
    {repeats, "iree-opt-import-parameter*"},
    {repeats, "iree-parameter-import"},
    {repeats, "iree-parameter-import-keys"},
    {repeats, "mlir-print-ir-after"},
    {repeats, "mlir-print-ir-before"},
    {repeats, "input"},
    {repeats, "output"},
    {repeats, "expected_output"},
    {repeats, "parameters"},
    {repeats, "module"},
    {repeats, "device"},
    {repeats, "device_allocator"},
    {repeats, "executable_plugin"},
    {repeats, "task_topology_cpu_ids"},

    {writes_path, "*dump*-to"},
    {writes_path, "*dump*-file"},
    {writes_path, "*dotgraph-to"},
    {writes_path, "*-output-file"},
    {writes_path, "*-output-path"},
    {writes_path, "*crash-reproducer"},
    {writes_path, "mlir-print-ir-tree-dir"},
    {writes_path, "iree-opt-export-parameters"},
    {writes_path, "iree-opt-splat-parameters"},
    {writes_path, "iree-parameter-export"},
    {writes_path, "iree-parameter-splat"},
    {writes_path, "iree-vm-bytecode-source-listing"},

    {reads_path, "*path*"},
    {reads_path, "*file*"},
    {reads_path, "*-dir"},
    {reads_path, "*-from"},
    {reads_path, "*library*"},

    {dumps, "*dump*"},
    {dumps, "mlir-print-ir-*"},
    {dumps, "mlir-timing"},
    {dumps, "mlir-pass-statistics"},

    {runs_program, "iree-hal-preprocess-executables-with"},

    {sets_types, "iree-input-*"},

    {sets_target, "iree-*-target"},
    {sets_target, "iree-*-target-*"},
    {sets_target, "iree-input-*"},
    {sets_target, "iree-*plugin"},
    {sets_target, "iree-execution-model"},
    {sets_target, "iree-hal-default-device"},
    {sets_target, "mlir-disable-threading"},
  });
}();

} // namespace

bool has_trait(const Flag& flag, FlagTrait trait) {
  return std::ranges::any_of(k_known_flags, [&](const KnownFlag& known) {
    return known.trait == trait && glob_match(known.pattern, flag.name());
  });
}

} // namespace paceline
