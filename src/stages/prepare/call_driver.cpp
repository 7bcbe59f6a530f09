#include "stages/prepare/call_driver.hpp"

#include "iree/call_driver.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "plan/suite.hpp"
#include "stages/prepare/compile.hpp"

namespace paceline {

Result<Module> compile_driver(const std::string& text, CaseRun& run) {
  return compile({.compiler = run.toolchain().compiler,
                  .source = TRY(stored_source(text, run.env())),
                  .flags = flags_for_vm_source(),
                  .label = run.id() + "/calls",
                  .dispatches = Dispatches::uncounted},
                 run.env(), run.log);
}

Result<Effects> effects_of(const CaseRun& run) {
  if (const auto& packed = run.spec().packed) {
    return packed->effects;
  }
  return is_compiled(run.spec().model) ? Effects{.are_unknown = true} : effects_of(run.prepared.source.file);
}

Result<Effects> hidden_effects_of(const CaseRun& run) {
  return run.prepared.call.sequence ? Effects() : effects_of(run);
}

Result<bool> takes_any_integers(const CaseRun& run) {
  if (const auto& packed = run.spec().packed) {
    return packed->takes_any_integers;
  }
  return !is_compiled(run.spec().model) && TRY(takes_any_integers(run.prepared.source.file));
}

std::optional<fs::path> call_driver_of(CaseRun& run) {
  if (const auto& packed = run.spec().packed; packed && !packed->call_driver.empty()) {
    return packed->call_driver;
  }
  const ExportedFunction* const function =
    find_named(run.prepared.module.functions, run.prepared.call.function);
  const auto text = function != nullptr ? call_driver_source(*function) : std::nullopt;
  if (!text || !run.toolchain().compiler) {
    return std::nullopt;
  }
  const Result<Module> driver = compile_driver(*text, run);
  if (!driver) {
    run.log.warn("it cannot be called twice: " + driver.error().message);
    return std::nullopt;
  }
  return driver->file;
}

} // namespace paceline
