#pragma once

// The command lines of IREE's stock tools. A real run, a repro folder and `plan --format commands` all build
// theirs here, and differ only in where they say that a file is.

#include "base/files.hpp"
#include "iree/flags/runtime_flags.hpp"
#include "iree/parameters.hpp"
#include "tensor/value.hpp"

namespace paceline {

enum class FileRole : std::uint8_t { module, parameters, input, expected, flag };

struct FileUse {
  fs::path file;
  FileRole role = FileRole::module;
  std::size_t index = 0; // among those of its role in one command
};

// Maps a file on this host to the path that the command must use for it.
using PlaceFile = std::function<Result<std::string>(const FileUse&)>;

Result<std::vector<Value>> placed(std::vector<Value> values, FileRole role, const PlaceFile& place);
Result<FlagList> placed(const FlagList& flags, const PlaceFile& place);

// The compiler works in a folder of its own, on files with fixed names. The source's name ends up inside the
// module, so this gives the same bytes wherever the source lives.
inline constexpr const char* k_source_name = "model.mlir";
inline constexpr const char* k_module_name = "model.vmfb";

std::string fixed_source_name(const fs::path& source);
Strings compile_command(const fs::path& program, const fs::path& source, const FlagList& flags);

enum class RuntimeTool : std::uint8_t { run_module, benchmark_module };

constexpr auto enum_names(RuntimeTool /*tag*/) {
  return std::array{"iree-run-module", "iree-benchmark-module"};
}

// A module on several devices has a driver for each, as in "local-task,local-task".
Strings device_uris(std::string_view driver);

// All that both runtime tools need in order to call a function.
struct Invocation {
  std::string driver;
  Strings modules; // the main one last
  std::vector<Parameters> parameters;
  std::string function;
  std::vector<Value> inputs;
  RunFlags flags;
  Batching batching = Batching::by_flags;
  std::string sequence_driver; // a further module, whose functions are called in place of `function`
};

Result<Invocation> placed(Invocation invocation, const PlaceFile& place);

// The user's flags come last, and replace any of `own`.
Strings runtime_arguments(RuntimeTool tool, const Invocation& invocation, const FlagList& own = {});

// The tools cut a module's path at an '@', so such a module is passed as /dev/fd/N instead.
Strings with_modules_opened(Strings argv);

// With these, iree-run-module judges the outputs itself.
FlagList flags_to_expect(const std::vector<Value>& outputs);

} // namespace paceline
