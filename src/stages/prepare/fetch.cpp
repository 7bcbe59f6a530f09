#include "stages/prepare/fetch.hpp"

#include "base/hash.hpp"
#include "iree/compiler_tools.hpp"
#include "stages/prepare/download.hpp"
#include "stages/prepare/generate.hpp"

namespace paceline {
namespace {

Result<> check_exists(std::string_view role, const fs::path& file) {
  if (is_file(file)) {
    return {};
  }
  if (is_folder(file)) {
    return bad_input("the {} {} is a folder; name a file", role, display_path(file));
  }
  Strings neighbours;
  for (const fs::path& other : list_folder(file.parent_path())) {
    if (is_file(other)) {
      neighbours.push_back(other.filename().string());
    }
  }
  const auto near = nearest_name(file.filename().string(), neighbours);
  return bad_input("the {} {} does not exist{}", role, display_path(file),
                   near ? did_you_mean(*near) : "; correct the path");
}

// ONNX finds a model's weights by name, beside it, and refuses links. So they are copied into one folder.
Result<fs::path> with_external_data(Env& env, const std::string& url, const fs::path& model) {
  std::map<std::string, fs::path> files;
  const std::string folder_url = url.substr(0, url.rfind('/', url.find_first_of("?#")) + 1);
  for (const std::string& name : TRY(external_data_of(model))) {
    files[name] = TRY(download(env, folder_url + percent_encoded(name), "", TRY(env.cache.digest(model))));
  }
  if (files.empty()) {
    return model;
  }
  files[model.filename().string()] = model;
  constexpr const char* k_inner_folder = "files"; // so that no name can be one of the store's own
  Hasher key;
  key.field("gathered 1");
  for (const auto& [name, file] : files) {
    key.field(name).field(TRY(env.cache.digest(file)));
  }
  const EntryMaker gather = [&](const fs::path& folder) -> Result<Json> {
    for (const auto& [name, file] : files) {
      TRY(make_folder((folder / k_inner_folder / name).parent_path()));
      TRY(copy_one_file(file, folder / k_inner_folder / name));
    }
    return Json();
  };
  return TRY(env.cache.find_or_make(Section::downloads, key.finish(), gather)).folder / k_inner_folder /
         model.filename();
}

} // namespace

Result<> fetch(Env& env, CaseRun& trial) {
  trial.stage = Stage::fetch;
  Model& model = trial.spec.model;
  const std::string named_source = model.source;
  const fs::path generated = model.generator ? TRY(generate(env, trial, *model.generator)) : fs::path();
  TRY(for_each_location(model, [&](std::string_view role, std::string& location) -> Result<> {
    if (is_url(location)) {
      location = TRY(download(env, location, &location == &model.source ? model.sha256 : "")).string();
    } else if (model.generator && location.starts_with(k_generated_folder)) {
      location.replace(0, k_generated_folder.size(), generated.string());
    }
    return check_exists(role, location);
  }));
  TRY(check_sha256(env.cache, model.source, display_path(model.source), model.sha256));
  if (std::string& sha256 = trial.result.setup.source_sha256;
      sha256.empty()) { // a bundle knows the real source's
    sha256 = TRY(env.cache.digest(model.source));
  }
  if (is_url(named_source) && is_onnx(model)) {
    model.source = TRY(with_external_data(env, named_source, model.source)).string();
  }
  return {};
}

} // namespace paceline
