#include "stages/repro/kernel_benchmark.hpp"

#include "iree/flags/compiler_flags.hpp"

namespace paceline {

Result<std::string> write_kernel_benchmark(CompileRequest request, const std::string& kernel,
                                           const DeviceSpec& device, const std::string& folder, Env& env) {
  const TempFolder dumps = TRY(env.artifacts.scratch());
  request.flags.append(flags_to_dump_kernel_benchmarks(dumps.path()));
  TRY(TRY(run_compiler(request, env)).outcome);
  for (const fs::path& file : list_folder(dumps.path())) {
    // The blank keeps main_dispatch_1 from finding main_dispatch_10.
    if (file_contains(file, fmt::format("@{} ", kernel))) {
      std::string name = folder + "/kernel.mlir";
      const std::string usage =
        fmt::format("{} alone. It carries its target:\n  iree-compile kernel.mlir -o kernel.vmfb\n"
                    "  iree-benchmark-module --module=kernel.vmfb --device={}",
                    kernel, shell_quote(device.driver));
      TRY(env.out.write(name, commented("//", usage) + "\n" + TRY(read_file(file))));
      return name;
    }
  }
  return fail(ErrorKind::error, "IREE dumps none for {}, as happens when its shapes are dynamic", kernel);
}

} // namespace paceline
