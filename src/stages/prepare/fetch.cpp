#include "stages/prepare/fetch.hpp"

#include "base/hash.hpp"
#include "record/bundle.hpp"
#include "stages/frontends/frontend.hpp"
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

bool has_other_names(const fs::path& file) {
  std::error_code ignored;
  return is_link(file) || fs::hard_link_count(file, ignored) > 1;
}

// An importer finds a model's weights by name, beside it, and may refuse links, such as those of the hub's
// own cache. So they are copied into one folder. `model` is the file at `location`.
Result<fs::path> with_companions(const Frontend& frontend, Env& env, const std::string& location,
                                 const fs::path& model) {
  std::map<std::string, fs::path> files;
  bool lie_together = !is_url(location) && !is_link(model);
  const std::string folder_url = location.substr(0, location.rfind('/', location.find_first_of("?#")) + 1);
  for (const std::string& name : TRY(companion_names(frontend, model))) {
    if (is_url(location)) {
      files[name] = TRY(download(env, folder_url + percent_encoded(name), "", TRY(env.cache.digest(model))));
    } else {
      // A link to the model alone leaves its weights beside the real file.
      const fs::path beside = model.parent_path() / name;
      files[name] = is_file(beside) ? beside : real_path(model).parent_path() / name;
      TRY(check_exists("file of weights", is_file(files[name]) ? files[name] : beside));
      lie_together = lie_together && !has_other_names(files[name]) && !passes_link(model.parent_path(), name);
    }
  }
  if (files.empty() || lie_together) {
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

Result<LocalModel> fetch(const Model& planned, Env& env) {
  const fs::path generated = planned.generator ? TRY(generate(*planned.generator, planned, env)) : fs::path();
  Model model = planned;
  TRY(for_each_location(model, [&](std::string_view role, std::string& location) -> Result<> {
    if (is_url(location)) {
      location = TRY(download(env, location, &location == &model.source ? model.sha256 : "")).string();
    } else if (model.generator && location.starts_with(k_generated_folder)) {
      location.replace(0, k_generated_folder.size(), generated.string());
    }
    return check_exists(role, location);
  }));
  TRY(check_sha256(env.cache, model.source, display_path(model.source), model.sha256));
  LocalModel local = local_model_of(model);
  local.sha256 = TRY(env.cache.digest(local.source));
  if (const Frontend* const frontend = frontend_for(planned.source)) {
    local.source = TRY(with_companions(*frontend, env, planned.source, local.source));
  }
  return local;
}

Result<> check_packed_files(Case spec, Env& env) {
  if (!spec.packed) {
    return {};
  }
  Strings files{spec.packed->call_driver, spec.reference_build.value_or(ReferenceBuild()).module};
  std::erase(files, "");
  TRY(for_each_location(spec.model, [&](std::string_view /*role*/, std::string& location) {
    files.push_back(std::move(location));
    return Result<>();
  }));
  for (const std::string& file : files) {
    TRY(check_packed(file, TRY(env.cache.digest(file))));
  }
  return {};
}

} // namespace paceline
