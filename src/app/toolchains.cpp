#include "app/toolchains.hpp"

#include "iree/releases.hpp"

namespace paceline {
namespace {

std::string first_given(const Strings& specs) {
  const auto given = std::ranges::find_if_not(specs, &std::string::empty);
  return given != specs.end() ? *given : default_toolchain_spec();
}

} // namespace

std::string ToolchainOptions::compiler_spec(const std::string& suite_spec) const {
  return first_given({compiler, iree, suite_spec});
}

std::string ToolchainOptions::runtime_spec(const std::string& suite_spec) const {
  return first_given({runtime, iree, suite_spec});
}

fs::path cache_folder(const std::string& option) {
  return absolute_path(option.empty() ? get_env("PACELINE_CACHE").value_or(own_cache_folder().string())
                                      : option);
}

Result<std::unique_ptr<Store>> open_cache(const std::string& option, Progress& progress) {
  const fs::path folder = cache_folder(option);
  const fs::path own = absolute_path(own_cache_folder());
  const bool is_only_read = folder != own && is_file(folder / k_store_lock_name) &&
                            (is_read_only(folder) || is_read_only(folder / "tmp"));
  if (is_only_read) {
    progress.note(
      fmt::format("the cache {} is read-only, so new entries go to {}", folder.string(), own.string()));
  }
  auto store = is_only_read ? Store::open(own, folder) : Store::open(folder);
  if (!store && store.error().kind != ErrorKind::bad_input) {
    store.error().message += "; name a cache that can be written with --cache-dir or PACELINE_CACHE";
  }
  return store;
}

Needs needs_of(const std::vector<Case>& cases) {
  Needs needs;
  for (const Case& spec : cases) {
    if (!spec.skip) {
      const bool needs_driver = !spec.model.sequence.empty() && !spec.packed;
      needs.compiler = needs.compiler || !is_compiled(spec.model) || needs_driver;
      needs.runtime = needs.runtime || spec.device.runtime.empty() || spec.reference_build;
    }
  }
  return needs;
}

Result<Toolchain> find_toolchain(const ToolchainOptions& options, const std::string& suite_spec, Needs needs,
                                 Store& cache, Progress& progress) {
  Toolchain toolchain;
  if (needs.compiler) {
    toolchain.compiler =
      TRY(find_compiler(options.compiler_spec(suite_spec), cache, progress, options.find_links));
  }
  if (needs.runtime) {
    // Where the runtime wheel on PATH is the very release that is asked for, nothing needs installing.
    const std::string spec = options.runtime_spec(suite_spec);
    const bool may_be_on_path =
      is_release(spec) && !is_installed(Package::runtime, spec, cache) && find_on_path("iree-run-module");
    Runtime runtime;
    if (may_be_on_path) {
      runtime = find_runtime(k_tools_on_path, cache, progress).value_or(Runtime());
    }
    if (runtime.version.number != spec) {
      runtime = TRY(find_runtime(spec, cache, progress, options.find_links));
    }
    toolchain.runtime = runtime;
    if (!options.traced_runtime.empty()) {
      TRY(use_traced_tools(*toolchain.runtime, options.traced_runtime));
    }
  }
  return toolchain;
}

} // namespace paceline
