#pragma once

#include "base/progress.hpp"
#include "base/text.hpp"
#include "cache/store.hpp"

namespace paceline {

inline constexpr const char* k_tested_release = "3.14.0";
// The spec that stands for the tools on PATH.
inline constexpr const char* k_tools_on_path = "PATH";

// Empty where the installation does not say.
struct Version {
  std::string number;
  std::string commit;
};

struct Compiler {
  fs::path program;
  Version version;
  fs::path python_packages; // the folder that holds `iree`, if it came as a wheel
  std::string identity;     // a hash of all its files that can change a module
  bool traced = false;      // built with Tracy, so it may run only in a private network
  bool is_opaque = false;   // a launcher whose real compiler is unknown, so its output is never reused
};

struct Runtime {
  fs::path run_module;
  fs::path benchmark_module;
  Version version;
  fs::path traced_benchmark_module; // built with Tracy or with console tracing; empty if there is none
  fs::path capture_tool;            // iree-tracy-capture; empty if there is none
};

// A bundle needs no compiler, and building one needs no runtime.
struct Toolchain {
  std::optional<Compiler> compiler;
  std::optional<Runtime> runtime;
};

// The tools on PATH if there are any, else the tested release.
std::string default_toolchain_spec();

// `spec` is a release, which is installed on first use, a folder, or k_tools_on_path.
Result<Compiler> find_compiler(const std::string& spec, Store& cache, Progress& progress,
                               const Strings& find_links = {});
Result<Runtime> find_runtime(const std::string& spec, Store& cache, Progress& progress,
                             const Strings& find_links = {});

// A hash of the tool that times a module, and of the libraries that it loads.
Result<std::string> runtime_identity(const Runtime& runtime, Store& cache);
// Whether equal runtime_identity() values prove that two runtimes are the same. That holds only for wheels,
// since any other program may be a launcher or load libraries at run time.
bool is_transparent(const Runtime& runtime);
bool is_launcher(const Runtime& runtime);

// Takes the runtime's traced tools from a folder of tools, or from a build tree.
Result<> use_traced_tools(Runtime& runtime, const fs::path& folder);

// Decided from the file, because such a program must not be run on a real network even for --help.
bool has_tracy(const fs::path& program);

} // namespace paceline
