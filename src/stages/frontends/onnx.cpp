#include "stages/frontends/onnx.hpp"

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "iree/invocation.hpp"
#include "iree/releases.hpp"

namespace paceline {

namespace {

// The importer is a Python module of the compiler's wheel.
Result<Compiler> importing_compiler(const Toolchain& toolchain, Env& env) {
  if (toolchain.compiler && !toolchain.compiler->python_packages.empty()) {
    return *toolchain.compiler;
  }
  env.progress.note(
    fmt::format("this compiler is not a wheel, so ONNX is imported by that of release {}", k_tested_release));
  return find_compiler(k_tested_release, env.cache, env.progress, env.settings.find_links);
}

// The importer is a Python program, which also takes a value as a word of its own. The last one counts.
std::string parameter_scope(const Strings& flags) {
  std::string scope = "model";
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (const auto joined = split_once(flags[i], "="); joined && joined->first == "--params-scope") {
      scope = joined->second;
    } else if (flags[i] == "--params-scope" && i + 1 < flags.size()) {
      scope = flags[++i];
    }
  }
  return scope;
}

// The wheel's extension modules load only in the Python that they are named after.
std::string interpreter_for(const Compiler& compiler) {
  for (const fs::path& file : list_folder(compiler.program.parent_path())) {
    const std::string name = file.filename().string();
    if (const auto tag = split_once(name, ".cpython-3")) {
      const std::string python = fmt::format("python3.{}", tag->second.substr(0, tag->second.find('-')));
      const fs::path in_venv = absolute_path("../../../bin/" + python, compiler.python_packages);
      return is_file(in_venv) ? in_venv.string() : python;
    }
  }
  return "python3";
}

} // namespace

Result<Strings> onnx_external_data(const fs::path& source) {
  // The encoding of {key: "location", value: ...}. Finding it needs no parser, and no memory for the weights.
  constexpr std::string_view k_entry = "\x0A\x08location\x12";
  constexpr std::size_t k_longest_entry = 1024;
  Strings names;
  std::string window;
  TRY(read_blocks(source, [&](std::string_view block) {
    window.erase(0, window.size() - std::min(window.size(), k_longest_entry)).append(block);
    for (auto found = split_once(window, k_entry); found; found = split_once(found->second, k_entry)) {
      const std::size_t low = load<std::uint8_t>(found->second, 0); // a varint of one or two bytes
      const std::size_t size =
        low < 128 ? low : low - 128 + (std::size_t{128} * load<std::uint8_t>(found->second, 1));
      if (const auto name = slice(found->second, low < 128 ? 1 : 2, size);
          name.size() == size && !has(names, name)) {
        names.emplace_back(name);
      }
    }
    return true;
  }));
  return names;
}

ImportPlan plan_onnx_import(const fs::path& source, std::uint64_t bytes, const Strings& flags) {
  // As MLIR text, weights take twice their size, and the compiler several times that.
  constexpr std::uint64_t k_most_inline_weights = 200'000'000;
  constexpr std::uint64_t k_protobuf_limit = 2'000'000'000;
  Strings arguments{source.string(), "-o", k_source_name};
  // An older opset imports, and then fails to compile without a word about opsets. A newer one is left as it
  // is. Upgrading happens in memory, so it is not to be had beyond the size of a protobuf.
  arguments.emplace_back(bytes < k_protobuf_limit && !has(flags, "--large-model") ? "--opset-version=17"
                                                                                  : "--large-model");
  if (bytes > k_most_inline_weights) {
    arguments.emplace_back("--externalize-params");
  }
  append(arguments, flags);

  return {.arguments = arguments,
          .weights = {parameter_scope(flags), "model_params.irpa"},
          .moves_weights = has(arguments, "--externalize-params")};
}

Result<Importer> find_onnx_importer(const ImportPlan& plan, const Toolchain& toolchain, Env& env) {
  const Compiler compiler = TRY(importing_compiler(toolchain, env));
  std::string path = compiler.python_packages.string();
  // It writes parameter files through the runtime's wheel, which the cache keeps apart.
  if (plan.moves_weights && !is_folder(compiler.python_packages / "iree/runtime")) {
    path += ":" + TRY(install_release(Package::runtime, compiler.version.number, env.cache, env.progress,
                                      {env.settings.find_links}))
                    .string();
  }
  // The importer is written in Python, and people patch it.
  std::vector<fs::path> scripts = files_below(compiler.python_packages / "iree/compiler/tools/import_onnx");
  append(scripts, files_at(compiler.python_packages / "iree/compiler/extras/onnx_importer.py"));
  std::erase_if(scripts, [](const fs::path& file) { return file.extension() != ".py"; });
  const std::string identity = hash_text(compiler.identity + TRY(digest_of_files(env.cache, scripts)));
  return Importer{.identity = identity,
                  .interpreter = interpreter_for(compiler),
                  .packages = {"onnx", "sympy"},
                  .env = {{"PYTHONPATH", path}},
                  .program = {"-m", "iree.compiler.tools.import_onnx"}};
}

} // namespace paceline
