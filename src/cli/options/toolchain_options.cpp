#include "cli/options/toolchain_options.hpp"

namespace paceline {

OptionGroup toolchain_options(ToolchainOptions& options) {
  return scoped(
    Scope::method,
    {"Toolchain",
     {
       {"--iree", "SPEC",
        fmt::format("A release, or a venv, pip --target, build or install folder (default: the suite's, "
                    "else PATH, else {})",
                    k_tested_release),
        set_text(options.iree)},
       {"--compiler", "SPEC", "The same, for the compiler alone", set_text(options.compiler)},
       {"--runtime", "SPEC", "The same, for the runtime alone", set_text(options.runtime)},
       {"--traced-runtime", "DIR", "A build of the runtime with tracing (default: the wheel's)",
        set_text(options.traced_runtime)},
     }});
}

Option cache_option(std::string& folder) {
  return {"--cache-dir",    "DIR",        "The cache (default: $PACELINE_CACHE, else ~/.cache/paceline)",
          set_text(folder), Repeat::once, Scope::place};
}

} // namespace paceline
