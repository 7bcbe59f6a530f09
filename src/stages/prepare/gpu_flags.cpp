#include "stages/prepare/gpu_flags.hpp"

#include "iree/flags/amd_flags.hpp"

namespace paceline {
namespace {

FlagList fitted(FlagList flags, const std::string& architecture, const Compiler& compiler, Env& env) {
  if (!architecture.empty() && leaves_amd_gpu_open(flags)) {
    flags.append(flags_for_amd_gpu(architecture));
    env.progress.note(
      fmt::format("the target names no architecture, so it gets the GPU's: {}", architecture));
  }
  if (std::ranges::none_of(flags, is_amd_flag)) {
    return flags;
  }
  const std::string& help = env.compiler_helps.of(compiler);
  FlagList known;
  for (const Flag& flag : flags) {
    const Flag spelt = spelt_as_in(help, flag);
    if (spelt == flag) {
      known.append(flag);
      continue;
    }
    env.progress.note(
      fmt::format("--{} is called --{} in {}", flag.name(), spelt.name(),
                  compiler.version.number.empty() ? "this compiler" : compiler.version.number));
    known.take(spelt.name());
    known.append(spelt);
  }
  return known;
}

} // namespace

void fit_gpu_flags(CaseRun& run) {
  const std::optional<Compiler>& compiler = run.toolchain().compiler;
  const Case& spec = run.spec();
  if (!compiler || is_compiled(spec.model) || !run.is_alive()) {
    return;
  }
  const std::string architecture = run.placement ? run.placement->gpu_architecture : "";
  const FlagList reference = spec.reference_build ? spec.reference_build->flags : FlagList();
  run.use_compile_flags(fitted(spec.flags.compile, architecture, *compiler, run.env()),
                        fitted(reference, architecture, *compiler, run.env()));
}

} // namespace paceline
