#include "iree/flags/inspection_flags.hpp"

#include "iree/flags/compiler_flags.hpp"

namespace paceline {

bool makes_executables(std::string_view phase) {
  return std::ranges::find(k_compiler_phases, phase) > std::ranges::find(k_compiler_phases, "stream");
}

FlagList flags_to_stop_after(std::string_view phase) {
  return {fmt::format("--compile-to={}", phase)};
}

FlagList flags_to_resume_after(std::string_view phase) {
  return {fmt::format("--compile-from={}", phase)};
}

FlagList flags_to_dump_phases(std::string_view folder) {
  return {fmt::format("--dump-compilation-phases-to={}", folder)};
}

FlagList flags_to_dump_executables(std::string_view folder) {
  FlagList flags = flags_to_stop_after("executable-sources");
  flags.append(Flag(fmt::format("--iree-hal-dump-executable-sources-to={}", folder)));
  return flags;
}

FlagList flags_to_print_kernel_sources() {
  FlagList flags = merge_flags(flags_to_stop_after("executable-sources"), flags_to_leave_out_weights());
  flags.append(Flag("--mlir-print-debuginfo"));
  return flags;
}

FlagList flags_to_generalize() {
  return merge_flags({"--linalg-generalize-named-ops"}, flags_for_generic_form());
}

// Not with --mlir-print-local-scope, which would leave out the resources.
FlagList flags_for_generic_form() {
  return {"--mlir-print-op-generic", "--mlir-print-debuginfo"};
}

FlagList flags_to_leave_out_weights() {
  return {"--mlir-elide-elementsattrs-if-larger=16", "--mlir-elide-resource-strings-if-larger=64"};
}

FlagList flags_to_name_each_pass() {
  FlagList flags = merge_flags(flags_for_one_thread(), flags_to_leave_out_weights());
  flags.append({"--mlir-print-ir-before-all", "--mlir-print-skip-regions"});
  return flags;
}

FlagList flags_to_print_each_change() {
  return merge_flags(flags_for_one_thread(), {"--mlir-print-ir-after-all", "--mlir-print-ir-after-change",
                                              "--mlir-print-ir-module-scope", "--mlir-print-local-scope"});
}

} // namespace paceline
