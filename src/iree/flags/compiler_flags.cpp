#include "iree/flags/compiler_flags.hpp"

#include "iree/flags/known_flags.hpp"

namespace paceline {
namespace {

// As in --iree-llvmcpu-target-cpu=host, or one setting among several: ...=local{cpu=native, ...}.
bool means_host(const Flag& flag) {
  return std::ranges::any_of(split_words(flag.value(), ",{}[]() "), [](std::string_view setting) {
    const std::string_view value = setting.substr(setting.rfind('=') + 1);
    return value == "host" || value == "native";
  });
}

} // namespace

FlagList flags_for_level(std::string_view level) {
  return {fmt::format("--iree-opt-level={}", level)};
}

FlagList flags_for_device(std::string_view device) {
  return {fmt::format("--iree-hal-target-device={}", device)};
}

FlagList flags_for_vmvx() {
  return {"--iree-hal-local-target-device-backends=vmvx"};
}

FlagList flags_to_keep_f64() {
  return {"--iree-input-demote-f64-to-f32=false"};
}

FlagList flags_for_vm_source() {
  return {"--compile-mode=vm"};
}

FlagList flags_for_lone_executable() {
  return {"--compile-mode=hal-executable"};
}

FlagList flags_for_one_thread() {
  return {"--mlir-disable-threading"};
}

FlagList flags_to_dump_statistics(std::string_view file) {
  return {"--iree-scheduling-dump-statistics-format=json",
          fmt::format("--iree-scheduling-dump-statistics-file={}", file)};
}

// The debug level should embed the source, but released compilers ignore it.
FlagList flags_to_dump_kernel_sources(const fs::path& folder) {
  return {"--iree-hal-executable-debug-level=3", "--iree-hal-dump-executable-sources-to=" + folder.string()};
}

FlagList flags_to_dump_kernel_benchmarks(const fs::path& folder) {
  return {"--iree-hal-dump-executable-benchmarks-to=" + folder.string()};
}

FlagList with_cpu_defaults(const FlagList& flags) {
  if (flags.value("iree-hal-target-backends") || flags.value("iree-hal-target-device")) {
    return flags;
  }
  FlagList defaults = flags_for_device("local");
  const auto backends = flags.value("iree-hal-local-target-device-backends");
  if (!backends) {
    defaults.append(Flag("--iree-hal-local-target-device-backends=llvm-cpu"));
  }
  // "host" would contradict flags that describe another CPU.
  if (backends.value_or("llvm-cpu") == "llvm-cpu" && !flags.value("iree-llvmcpu-target-triple") &&
      !flags.value("iree-llvmcpu-target-cpu-features")) {
    defaults.append(Flag("--iree-llvmcpu-target-cpu=host"));
  }
  return merge_flags(defaults, flags);
}

bool targets_cpu(const FlagList& flags) {
  return contains(flags.value("iree-hal-target-device").value_or(""), "local") ||
         contains(flags.value("iree-hal-target-backends").value_or(""), "cpu");
}

bool leaves_cpu_open(const FlagList& flags) {
  return targets_cpu(flags) && std::ranges::none_of(flags, [](const Flag& flag) {
           return flag.name().starts_with("iree-llvmcpu-target-") || flag.value() == "vmvx";
         });
}

std::size_t device_count(const FlagList& flags) {
  // A device of a multi-device module has a name or an index, as in first=local[0]. Plain ones are
  // alternatives.
  const auto is_one_of_several = [](const Flag& flag) {
    return flag.value().find_first_of("=[") != std::string_view::npos;
  };
  return std::max<std::size_t>(flags.named("iree-hal-target-device").only(is_one_of_several).words().size(),
                               1);
}

std::optional<Flag> flag_meaning_host(const FlagList& flags) {
  const auto flag = std::ranges::find_if(flags, means_host);
  return flag == flags.end() ? std::nullopt : std::optional(*flag);
}

bool keeps_f64(const FlagList& flags) {
  return flags.value("iree-input-demote-f64-to-f32") == "false";
}

std::optional<std::string> statistics_file_of(const FlagList& flags) {
  return flags.value("iree-scheduling-dump-statistics-file");
}

FlagList type_flags_among(const FlagList& flags) {
  return flags.only([](const Flag& flag) { return has_trait(flag, FlagTrait::sets_types); });
}

FlagList target_flags_among(const FlagList& flags) {
  return flags.only([](const Flag& flag) { return has_trait(flag, FlagTrait::sets_target); });
}

bool is_dump_flag(const Flag& flag) {
  return has_trait(flag, FlagTrait::writes_path) || has_trait(flag, FlagTrait::dumps);
}

bool bypasses_cache(const FlagList& flags) {
  const bool uses_system_linker = flags.value("iree-llvmcpu-link-embedded") == "false";
  return uses_system_linker || std::ranges::any_of(flags, [](const Flag& flag) {
           return is_dump_flag(flag) || has_trait(flag, FlagTrait::runs_program);
         });
}

} // namespace paceline
