#include "stages/frontends/frontend.hpp"

#include "base/hash.hpp"
#include "plan/hub.hpp"
#include "plan/suite.hpp"
#include "stages/frontends/checkpoint.hpp"
#include "stages/frontends/onnx.hpp"

namespace paceline {
namespace {

// Each framework has one venv for both of its scripts. docs/frameworks.md lists these versions.
constexpr Packages k_pytorch_packages{
  "torch==2.16.0 torchvision==0.29.2 transformers==5.27.1 timm==1.0.32 ml_dtypes==0.7.0", "6 GB"};
constexpr Packages k_jax_packages{"jax==0.10.2 jaxlib==0.10.2 flatbuffers==26.12.11", "700 MB"};
constexpr Packages k_tflite_packages{"tosa-converter-for-tflite==2026.2.0 ai-edge-litert==2.4.1", "300 MB"};

constexpr ReferenceRuntime k_onnxruntime{"onnxruntime",
                                         "ONNX Runtime",
                                         "run_onnxruntime.py",
                                         {"onnxruntime", "200 MB"},
                                         {"onnx onnxruntime", "300 MB"}};
constexpr ReferenceRuntime k_pytorch{"pytorch", "PyTorch", "run_pytorch.py", k_pytorch_packages};
constexpr ReferenceRuntime k_jax{"jax", "JAX", "run_jax.py", k_jax_packages};
constexpr ReferenceRuntime k_litert{"litert", "LiteRT", "run_litert.py", k_tflite_packages};

Result<Strings> no_companions(const fs::path& /*source*/) {
  return Strings();
}

ImportPlan plan_pytorch_import(const ImportRequest& request) {
  const bool moves_weights =
    has(request.flags, "--externalize-params") ||
    (request.bytes > k_most_inline_weights && !has(request.flags, "--no-externalize-params"));
  Strings options = request.flags;
  for (const TensorType& type : request.input_types) {
    options.push_back("--input-type=" + to_string(type));
  }
  options.emplace_back(moves_weights ? "--externalize-params" : "--no-externalize-params");
  return {
    .options = options, .weights = {"model", "model_params.safetensors"}, .moves_weights = moves_weights};
}

ImportPlan plan_jax_import(const ImportRequest& request) {
  return {.options = request.flags};
}

// TOSA's text form differs between IREE's releases, and only bytecode is read by all of them.
ImportPlan plan_tflite_import(const ImportRequest& request) {
  ImportPlan plan{.output = "model.mlirbc"};
  plan.options = {"--bytecode", "--emit-debug-info", "-o", plan.output};
  append(plan.options, request.flags);
  return plan;
}

constexpr Frontend checkpoint_frontend(std::string_view pattern, bool is_pickle) {
  return {.pattern = pattern,
          .script = "import_pytorch.py",
          .packages = k_pytorch_packages,
          .wheels = WheelUse::compiler,
          .is_pickle = is_pickle,
          .is_checkpoint = true,
          .companions_of = checkpoint_companions,
          .plan_import = plan_pytorch_import,
          .runtime = k_pytorch};
}

// A row that omits a function does not compile, since those are references. The assertion below catches an
// omitted string.
constexpr std::array k_frontends{
  Frontend{.pattern = "*.onnx",
           .stock_tool = "iree-import-onnx",
           .script = "import_onnx.py",
           .packages = {"onnx sympy", "300 MB"},
           .wheels = WheelUse::compiler_and_runtime_for_weights,
           .companions_of = onnx_external_data,
           .plan_import = plan_onnx_import,
           .runtime = k_onnxruntime},
  Frontend{.pattern = "*.tflite",
           .stock_tool = "tosa-converter-for-tflite",
           .script = "import_tflite.py",
           .packages = k_tflite_packages,
           .companions_of = no_companions,
           .plan_import = plan_tflite_import,
           .runtime = k_litert},
  Frontend{.pattern = "*.jaxexport",
           .script = "import_jax.py",
           .packages = k_jax_packages,
           .companions_of = no_companions,
           .plan_import = plan_jax_import,
           .runtime = k_jax},
  Frontend{.pattern = "*.pt2",
           .script = "import_pytorch.py",
           .packages = k_pytorch_packages,
           .wheels = WheelUse::compiler,
           .is_pickle = true,
           .companions_of = no_companions,
           .plan_import = plan_pytorch_import,
           .runtime = k_pytorch},
  checkpoint_frontend("*.safetensors", false),
  checkpoint_frontend("pytorch_model*.bin", true),
};

constexpr bool has_all_texts(const Frontend& frontend) {
  return !frontend.pattern.empty() && !frontend.script.empty() && !frontend.packages.requirements.empty() &&
         !frontend.runtime.script.empty();
}

static_assert(std::ranges::all_of(k_frontends, has_all_texts));

// "*.onnx" is spoken of as ".onnx".
std::string_view ending_for_people(const Frontend& frontend) {
  return frontend.pattern.substr(frontend.pattern.starts_with('*') ? 1 : 0);
}

} // namespace

const Frontend* frontend_for(std::string_view location) {
  const std::string name = is_repository(location) ? "" : to_lower(file_name_of(location).string());
  const auto* const found = std::ranges::find_if(
    k_frontends, [&](const Frontend& frontend) { return glob_match(frontend.pattern, name); });
  return found == k_frontends.end() ? nullptr : found;
}

const ReferenceRuntime* runtime_named(std::string_view name) {
  const auto* const found = std::ranges::find_if(
    k_frontends, [&](const Frontend& frontend) { return frontend.runtime.name == name; });
  return found == k_frontends.end() ? nullptr : &found->runtime;
}

Strings model_endings() {
  Strings endings{".mlir", ".mlirbc"};
  for (const Frontend& frontend : k_frontends) {
    if (frontend.pattern.starts_with('*')) {
      endings.emplace_back(ending_for_people(frontend));
    }
  }
  endings.emplace_back(".vmfb");
  return endings;
}

bool is_model(std::string_view location) {
  return is_repository(location) || frontend_for(location) != nullptr ||
         has(model_endings(), ending_of(file_name_of(location)));
}

Strings reference_runtimes() {
  Strings runtimes;
  for (const Frontend& frontend : k_frontends) {
    if (!has(runtimes, frontend.runtime.name)) {
      runtimes.emplace_back(frontend.runtime.name);
    }
  }
  return runtimes;
}

Result<> check_reads(const Reference& reference, std::string_view source) {
  TRY(check_known("runtime", reference.runtime, reference_runtimes()));
  const ReferenceRuntime* const runtime = runtime_named(reference.runtime);
  const Frontend* const own = frontend_for(source);
  if (is_repository(source) || (own != nullptr && &own->runtime == runtime)) {
    return {};
  }
  Strings endings;
  for (const Frontend& frontend : k_frontends) {
    if (&frontend.runtime == runtime) {
      endings.emplace_back(ending_for_people(frontend));
    }
  }
  return bad_input("{} can be the reference only for a source of its own ({}); {}", runtime->title,
                   join(endings, ", "),
                   own != nullptr ? fmt::format("for this one, name {}", own->runtime.name)
                                  : "for this one, name a target, such as O0");
}

std::span<const Marker> script_markers() {
  static constexpr auto k_markers = std::to_array<Marker>({
    {"the model cannot be used: ", ErrorKind::bad_input, ""},
    {"there is no import for the operator ", ErrorKind::error, "replace it in the model"},
    {"No module named ", ErrorKind::bad_input,
     "install its package in the environment that --python or `python` names, or name none"},
    {"error: unrecognized arguments", ErrorKind::bad_input, "correct `import_flags`"},
    {"DecodeError: ", ErrorKind::bad_input,
     "the source is not a whole ONNX model; if it is a Git LFS pointer, run `git lfs pull`"},
    {"does not have an ir_version", ErrorKind::bad_input, "the source is not a whole ONNX model"},
    {"INVALID_ARGUMENT : ", ErrorKind::bad_input, "ONNX Runtime refuses these inputs"},
  });
  return k_markers;
}

Result<Strings> companion_names(const Frontend& frontend, const fs::path& source) {
  Strings names = TRY(frontend.companions_of(source));
  if (const auto name = std::ranges::find_if_not(names, is_inner_name); name != names.end()) {
    return bad_input(
      "{} keeps weights in {}, which is outside its own folder or no plain file name; export the "
      "model again",
      display_path(source), shorten(json_string(*name), 200));
  }
  return names;
}

Result<std::vector<fs::path>> files_of_source(const Frontend& frontend, const fs::path& source) {
  std::vector files{source};
  for (const std::string& name : TRY(companion_names(frontend, source))) {
    files.push_back(source.parent_path() / name);
  }
  return files;
}

Result<std::string> digest_of_files(Store& store, const std::vector<fs::path>& files) {
  Hasher hasher;
  for (const fs::path& file : files) {
    hasher.field(TRY(store.digest(file)));
  }
  return hasher.finish();
}

} // namespace paceline
