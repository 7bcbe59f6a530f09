#include "stages/frontends/frontend.hpp"

#include "base/hash.hpp"
#include "plan/suite.hpp"
#include "stages/frontends/onnx.hpp"

namespace paceline {
namespace {

// A function that a row leaves out is a compile error by itself, and a text through the assertion below.
constexpr std::array k_frontends{
  Frontend{.ending = ".onnx",
           .stock_tool = "iree-import-onnx",
           .markers = k_onnx_markers,
           .companions_of = onnx_external_data,
           .plan_import = plan_onnx_import,
           .find_importer = find_onnx_importer,
           .runtime = "onnxruntime",
           .runtime_title = "ONNX Runtime",
           .runtime_package = "onnxruntime",
           .layers_package = "onnx",
           .runtime_script = run_onnxruntime_script},
};

constexpr bool has_all_texts(const Frontend& frontend) {
  return frontend.ending.starts_with('.') && !frontend.stock_tool.empty() && !frontend.runtime.empty() &&
         !frontend.runtime_title.empty() && !frontend.runtime_package.empty();
}

static_assert(std::ranges::all_of(k_frontends, has_all_texts));

const Frontend* frontend_with(std::string_view Frontend::* field, std::string_view value) {
  const auto* const found = std::ranges::find(k_frontends, value, field);
  return found == k_frontends.end() ? nullptr : found;
}

} // namespace

const Frontend* frontend_for(std::string_view location) {
  return frontend_with(&Frontend::ending, ending_of(file_name_of(location)));
}

const Frontend* frontend_with_runtime(std::string_view name) {
  return frontend_with(&Frontend::runtime, name);
}

Strings model_endings() {
  Strings endings{".mlir", ".mlirbc"};
  for (const Frontend& frontend : k_frontends) {
    endings.emplace_back(frontend.ending);
  }
  endings.emplace_back(".vmfb");
  return endings;
}

Strings reference_runtimes() {
  Strings runtimes;
  for (const Frontend& frontend : k_frontends) {
    runtimes.emplace_back(frontend.runtime);
  }
  return runtimes;
}

Result<const Frontend*> reference_frontend(const Reference& reference) {
  TRY(at(reference.place, at("runtime", check_known("runtime", reference.runtime, reference_runtimes()))));
  return frontend_with_runtime(reference.runtime);
}

Result<> check_reads(const Frontend& frontend, std::string_view source) {
  if (frontend_for(source) != &frontend) {
    return bad_input("{} can be the reference only for an {} source", frontend.runtime_title,
                     frontend.ending);
  }
  return {};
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
