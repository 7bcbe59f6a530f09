#include "iree/toolchain.hpp"

#include "base/hash.hpp"
#include "diagnose/diagnose.hpp"
#include "iree/releases.hpp"

namespace paceline {
namespace {

struct WheelLayout {
  Package package;
  std::string_view tool;
  std::string_view tool_folder; // below site-packages
  std::string_view version_file;
};

constexpr WheelLayout k_compiler{Package::compiler, "iree-compile", "iree/compiler/_mlir_libs",
                                 "iree/compiler/version.py"};
constexpr WheelLayout k_runtime{Package::runtime, "iree-run-module", "iree/_runtime_libs",
                                "iree/_runtime_libs/version.py"};

// In a `pip --target` folder, or below a prefix such as a venv.
std::optional<fs::path> find_in_wheel(const fs::path& root, const WheelLayout& layout) {
  std::vector<fs::path> candidates{root};
  for (const char* lib : {"lib", "lib64"}) {
    for (const fs::path& python : list_folder(root / lib)) {
      append(candidates, {python / "site-packages", python / "dist-packages"});
    }
  }
  for (const fs::path& packages : candidates) {
    if (fs::path tool = packages / layout.tool_folder / layout.tool; is_file(tool)) {
      return tool;
    }
  }
  return std::nullopt;
}

// A wheel's bin/iree-* are Python scripts that start the real tool as a child. They cost time and keep
// signals from it, so the real tool is run in their place.
fs::path behind_shim(const fs::path& found, const WheelLayout& layout) {
  fs::path program = real_path(found);
  const std::string start = read_start(program, 1024).value_or("");
  if (!start.starts_with("#!") || (!contains(start, "from iree.") && !contains(start, "pyenv"))) {
    return program;
  }
  if (const auto tool = find_in_wheel(program.parent_path().parent_path(), layout)) {
    return *tool;
  }
  const auto packages = run_process({.argv = {(program.parent_path() / "python3").string(), "-c",
                                              "import sysconfig; print(sysconfig.get_path('platlib'))"}});
  return find_in_wheel(trim(packages ? packages->out : ""), layout).value_or(program);
}

Result<fs::path> find_tool(const std::string& spec, const WheelLayout& layout, Store& cache,
                           Progress& progress, const Strings& find_links) {
  if (spec == k_tools_on_path) {
    if (const auto program = find_on_path(layout.tool)) {
      return behind_shim(*program, layout);
    }
    return fail(ErrorKind::unavailable, "{} is not on PATH; name a release or a folder, as in --iree {}",
                layout.tool, k_tested_release);
  }
  const fs::path root = is_release(spec)
                          ? TRY(install_release(layout.package, spec, cache, progress, {find_links}))
                          : absolute_path(spec);
  if (!is_folder(root)) {
    return fail(ErrorKind::unavailable, "'{}' is neither a release number, such as {}, nor a folder{}", spec,
                k_tested_release, suggest_release(spec));
  }
  if (const auto tool = find_in_wheel(root, layout)) {
    return *tool;
  }
  for (const char* folder : {"tools", "bin", "."}) {
    if (is_file(root / folder / layout.tool)) {
      return behind_shim(root / folder / layout.tool, layout);
    }
  }
  return fail(ErrorKind::unavailable,
              "{} has no {}; name a venv, a `pip --target` folder, or a build or install tree that has it",
              display_path(root), layout.tool);
}

// The site-packages folder, if `program` is part of a wheel.
fs::path packages_of(const fs::path& program, const WheelLayout& layout) {
  const std::string folder = program.parent_path().string();
  return folder.ends_with(layout.tool_folder)
           ? absolute_path(folder.substr(0, folder.size() - layout.tool_folder.size()))
           : "";
}

std::string text_between(std::string_view text, std::string_view before, std::string_view after) {
  const auto parts = split_once(text, before);
  return parts ? std::string(parts->second.substr(0, parts->second.find(after))) : "";
}

Version version_in_wheel(const fs::path& packages, const WheelLayout& layout) {
  if (packages.empty()) {
    return {};
  }
  const std::string text = read_file(packages / layout.version_file).value_or("");
  Version version{text_between(text, "VERSION = \"", "\""), text_between(text, R"("IREE": ")", "\"")};
  // A final release has its true number only in the .dist-info folder's name. Elsewhere it has an rc number.
  const std::string prefix = replace_all(package_name(layout.package), "-", "_") + "-";
  for (const fs::path& entry : list_folder(packages)) {
    if (const std::string name = entry.filename().string();
        name.starts_with(prefix) && name.ends_with(".dist-info")) {
      version.number = text_between(name, prefix, ".dist-info");
    }
  }
  return version;
}

// No compiler wheel has Tracy, so only source builds pay for reading the library.
bool is_traced_build(const fs::path& program) {
  return has_tracy(program) || has_tracy(program.parent_path() / "../lib/libIREECompiler.so");
}

bool is_script(const fs::path& program) {
  return read_start(program, 2).value_or("") == "#!";
}

// Asks the dynamic loader which libraries the program loads. System libraries are left out, unless they are
// part of IREE or LLVM.
Result<std::vector<fs::path>> libraries_of(const fs::path& program, bool is_traced) {
  const ProcessResult loader = TRY(run_process({.argv = {program.string(), "--version"},
                                                .env = {{"LD_TRACE_LOADED_OBJECTS", "1"}},
                                                .private_network = is_traced}));
  std::vector<fs::path> libraries;
  for (const std::string_view line : split_lines(loader.out)) {
    const std::string library = text_between(line, " => ", " (0x");
    const bool of_system = library.starts_with("/lib") || library.starts_with("/usr/lib");
    const std::string name = to_lower(line);
    if (is_file(library) &&
        (!of_system || contains(name, "iree") || contains(name, "llvm") || contains(name, "mlir"))) {
      libraries.emplace_back(library);
    }
  }
  return libraries;
}

// Whether `program` is only a launcher: a script, or a small binary that does not link libIREECompiler.
bool hides_compiler(const fs::path& program, const std::vector<fs::path>& files) {
  constexpr std::uint64_t k_smallest_compiler = 30'000'000;
  const auto is_its_library = [](const fs::path& file) {
    return contains(file.filename().string(), "IREECompiler");
  };
  return is_script(program) ||
         (size_of(program) < k_smallest_compiler && std::ranges::none_of(files, is_its_library));
}

// All the files that can affect a module: the program, its libraries and plugins, the linker and the bitcode.
Result<std::vector<fs::path>> files_of_compiler(const Compiler& compiler) {
  const fs::path& program = compiler.program;
  const fs::path folder = program.parent_path();
  std::vector<fs::path> files{program, folder / "libIREECompiler.so", folder / "iree-lld",
                              folder / "../llvm-project/bin/lld"};
  append(files, files_below(folder / "iree_platform_libs"));
  for (const char* variable :
       {"IREE_LLVM_EMBEDDED_LINKER_PATH", "IREE_LLVM_SYSTEM_LINKER_PATH", "IREE_LOAD_PLUGINS"}) {
    const std::string value = get_env(variable).value_or("");
    for (const std::string_view piece : split_words(value, "=,;")) {
      files.emplace_back(piece);
    }
  }
  append(files, TRY(libraries_of(program, compiler.traced)));
  std::erase_if(files, std::not_fn(is_file));
  return files;
}

} // namespace

std::string default_toolchain_spec() {
  return find_on_path(k_compiler.tool) || find_on_path(k_runtime.tool) ? k_tools_on_path : k_tested_release;
}

Result<Compiler> find_compiler(const std::string& spec, Store& cache, Progress& progress,
                               const Strings& find_links) {
  Compiler compiler{.program = TRY(find_tool(spec, k_compiler, cache, progress, find_links))};
  compiler.python_packages = packages_of(compiler.program, k_compiler);
  compiler.version = version_in_wheel(compiler.python_packages, k_compiler);
  compiler.traced = compiler.python_packages.empty() && is_traced_build(compiler.program);
  std::string banner;
  if (compiler.version.number.empty()) {
    const Command command{.argv = {compiler.program.string(), "--version"},
                          .private_network = compiler.traced};
    banner = TRY(run_checked(command, k_compiler.tool, ErrorKind::unavailable)).out;
    const std::string line = text_between(banner, "IREE compiler version ", "\n");
    compiler.version = {line.substr(0, line.find(' ')), text_between(line, " @ ", " ")};
  }
  const std::vector<fs::path> files = TRY(files_of_compiler(compiler));
  Hasher identity;
  for (const fs::path& file : files) {
    identity.field(TRY(cache.digest(file)));
  }
  compiler.is_opaque = hides_compiler(compiler.program, files);
  if (compiler.is_opaque) {
    identity.field(compiler.program.string()).field(banner);
    progress.note(fmt::format("{} is a launcher that hides the real compiler, so its modules are not cached",
                              display_path(compiler.program)));
  }
  compiler.identity = identity.finish();
  return compiler;
}

Result<Runtime> find_runtime(const std::string& spec, Store& cache, Progress& progress,
                             const Strings& find_links) {
  Runtime runtime{.run_module = TRY(find_tool(spec, k_runtime, cache, progress, find_links))};
  const fs::path folder = runtime.run_module.parent_path();
  runtime.benchmark_module = folder / "iree-benchmark-module";
  if (!is_file(runtime.benchmark_module)) {
    // Links and scripts can bring together tools that live apart.
    const WheelLayout layout{k_runtime.package, "iree-benchmark-module", k_runtime.tool_folder,
                             k_runtime.version_file};
    runtime.benchmark_module = TRY(find_tool(spec, layout, cache, progress, find_links));
  }
  runtime.version = version_in_wheel(packages_of(runtime.run_module, k_runtime), k_runtime);
  if (const fs::path traced = folder.parent_path() / "_runtime_libs_tracy";
      traced != folder && is_folder(traced)) {
    ignore_error(use_traced_tools(runtime, traced));
  }
  return runtime;
}

bool is_launcher(const Runtime& runtime) {
  return is_script(runtime.benchmark_module);
}

bool is_transparent(const Runtime& runtime) {
  return !packages_of(runtime.benchmark_module, k_runtime).empty() && !is_launcher(runtime);
}

Result<std::string> runtime_identity(const Runtime& runtime, Store& cache) {
  const fs::path& tool = runtime.benchmark_module;
  std::string identity = TRY(cache.digest(tool));
  if (is_transparent(runtime)) {
    return identity;
  }
  if (is_launcher(runtime)) {
    return hash_text(identity + tool.string());
  }
  // Listing the libraries fails for a program of another architecture, and is then skipped.
  for (const fs::path& library : libraries_of(tool, has_tracy(tool)).value_or(std::vector<fs::path>())) {
    identity += TRY(cache.digest(library));
    identity = hash_text(identity);
  }
  return identity;
}

Result<> use_traced_tools(Runtime& runtime, const fs::path& folder) {
  const auto find_in_folder = [&](const char* tool) {
    for (const char* place : {"", "tools", "bin", "tracy", "../tracy"}) {
      if (is_file(folder / place / tool)) {
        return absolute_path(folder / place / tool);
      }
    }
    return fs::path();
  };
  runtime.traced_benchmark_module = find_in_folder("iree-benchmark-module");
  runtime.capture_tool = find_in_folder("iree-tracy-capture");
  if (runtime.capture_tool.empty()) {
    runtime.capture_tool = find_on_path("iree-tracy-capture").value_or("");
  }
  if (runtime.traced_benchmark_module.empty()) {
    return bad_input("{} has no iree-benchmark-module; name the build folder of a runtime with tracing",
                     display_path(folder));
  }
  return {};
}

bool has_tracy(const fs::path& program) {
  return file_contains(program, "TRACY_NO_EXIT");
}

} // namespace paceline
