#include "stages/repro/kernel_benchmark.hpp"

#include "base/process/host.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "stages/prepare/compile.hpp"

namespace paceline {

Result<std::string> write_kernel_benchmark(Env& env, const CaseRun& trial, const std::string& kernel,
                                           const std::string& folder) {
  const TempFolder dumps = TRY(env.artifacts.scratch());
  CaseRun dumping(trial.spec, trial.toolchain);
  dumping.spec.flags.compile.append(flags_to_dump_kernel_benchmarks(dumps.path()));
  {
    const SharedLease lease = TRY(Machine::this_host().share(env.progress));
    TRY(compile_again(env, dumping));
  }
  for (const fs::path& file : list_folder(dumps.path())) {
    if (file_contains(file, "@" + kernel)) {
      std::string name = folder + "/kernel.mlir";
      const std::string usage =
        fmt::format("{} alone. It carries its target:\n  iree-compile kernel.mlir -o kernel.vmfb\n"
                    "  iree-benchmark-module --module=kernel.vmfb --device={}",
                    kernel, shell_quote(trial.spec.device.driver));
      TRY(write_file(env.out.path() / name, commented("//", usage) + "\n" + TRY(read_file(file))));
      return name;
    }
  }
  return fail(ErrorKind::error, "IREE dumps none for {}, as happens when its shapes are dynamic", kernel);
}

} // namespace paceline
