#include "stages/prepare/fetch/fetch.hpp"

#include "base/hash.hpp"
#include "plan/hub.hpp"
#include "record/bundle.hpp"
#include "stages/frontends/checkpoint.hpp"
#include "stages/frontends/frontend.hpp"
#include "stages/prepare/fetch/download.hpp"
#include "stages/prepare/fetch/generate.hpp"
#include "stages/prepare/fetch/repository.hpp"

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

using NamedFiles = std::map<std::string, fs::path>;

enum class Gathering : std::uint8_t { copies, links };

// A folder in the cache that has these files under these names.
Result<fs::path> gathered(const NamedFiles& files, Gathering gathering, Store& cache) {
  constexpr const char* k_inner_folder = "files"; // so that no name can be one of the store's own
  Hasher key;
  key.field(gathering == Gathering::copies ? "gathered 1" : "linked 1");
  for (const auto& [name, file] : files) {
    key.field(name).field(TRY(cache.digest(file)));
  }
  const EntryMaker gather = [&](const fs::path& folder) -> Result<Json> {
    for (const auto& [name, file] : files) {
      const fs::path there = folder / k_inner_folder / name;
      TRY(make_folder(there.parent_path()));
      TRY(gathering == Gathering::copies ? copy_one_file(file, there) : make_symlink(file, there));
    }
    return Json();
  };
  return TRY(cache.find_or_make(Section::downloads, key.finish(), gather)).folder / k_inner_folder;
}

// An importer finds a model's weights by name, beside it, and may refuse links, such as those of the hub's
// own cache. So they are copied into one folder. `model` is the file at `location`.
Result<fs::path> with_companions(const Frontend& frontend, Env& env, const std::string& location,
                                 const fs::path& model) {
  NamedFiles files;
  bool lie_together = !is_url(location) && !is_link(model);
  for (const std::string& name : TRY(companion_names(frontend, model))) {
    if (is_url(location)) {
      files[name] = TRY(
        download(env.cache, env.progress, location_beside(location, name), "", TRY(env.cache.digest(model))));
    } else {
      // If only the model is a symlink, its weights are beside the link's target.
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
  return TRY(gathered(files, Gathering::copies, env.cache)) / model.filename();
}

// Puts the weights, under their original name, in one folder with the rest of the checkpoint. For a
// checkpoint on the hub, `listed` names those other files.
Result<fs::path> whole_checkpoint(const std::string& location, const fs::path& weights, const Strings& listed,
                                  Env& env) {
  if (!is_url(location)) {
    for (const std::string& name : TRY(checkpoint_companions(weights))) {
      TRY(at("a checkpoint of transformers or timm has more files than its weights",
             check_exists("file", weights.parent_path() / name)));
    }
    return weights;
  }
  const std::string own_name = file_name_of(location).string();
  NamedFiles files{{own_name, weights}};
  for (const std::string& name : listed.empty() ? checkpoint_companions_among(own_name, {}) : listed) {
    files[name] = TRY(download(env.cache, env.progress, location_beside(location, name)));
  }
  return TRY(gathered(files, Gathering::links, env.cache)) / own_name;
}

Result<> choose_checkpoint_inputs(const Model& model, LocalModel& local, Progress& progress) {
  if (!local.sequence.empty()) {
    return bad_input("a checkpoint is exported for one call; for `calls`, export it yourself");
  }
  if (local.inputs.empty()) {
    local.inputs = TRY(read_checkpoint_inputs(local.source.parent_path()));
    progress.note(fmt::format("{}: using the inputs {}, from its config; change them with {}", model.name,
                              describe_inputs(local.inputs), setting_name(model, "inputs", "--input")));
  }
  return {};
}

} // namespace

Result<> check_may_load(const Model& model) {
  const Frontend* const frontend = frontend_for(model.source);
  if (frontend != nullptr && frontend->is_pickle && is_url(model.source) && !model.allows_pickle) {
    return bad_input("{} is in a format that can run code when it is loaded; if you trust it, add {}",
                     model.source, model.place.empty() ? "--allow-pickle" : "allow_pickle = true");
  }
  return {};
}

Result<LocalModel> fetch(const Model& planned, Env& env) {
  const fs::path generated = planned.generator ? TRY(generate(*planned.generator, planned, env)) : fs::path();
  const bool is_listed = needs_listing(planned.source);
  const HubModel found =
    is_listed ? TRY(find_in_repository(planned, env.cache, env.progress)) : HubModel{planned.source};
  Model model = planned;
  model.source = found.source;
  TRY(check_may_load(model));
  if (!model.reference.runtime.empty() && !is_compiled(model)) {
    TRY(check_reads(model.reference, model.source));
  }
  TRY(for_each_location(model, [&](std::string_view role, std::string& location) -> Result<> {
    if (is_repository(location)) {
      return bad_input("the {} {} names no file; write hf://OWNER/REPO/PATH", role, location);
    }
    if (is_url(location)) {
      location =
        TRY(download(env.cache, env.progress, location, &location == &model.source ? model.sha256 : ""))
          .string();
    } else if (model.generator && location.starts_with(k_generated_folder)) {
      location.replace(0, k_generated_folder.size(), generated.string());
    }
    return check_exists(role, location);
  }));
  TRY(check_sha256(env.cache, model.source, display_path(model.source), model.sha256));
  LocalModel local = local_model_of(model);
  local.sha256 = TRY(env.cache.digest(local.source));
  local.origin = is_listed ? found.source : "";
  if (const Frontend* const frontend = frontend_for(found.source);
      frontend != nullptr && frontend->is_checkpoint) {
    local.source = TRY(whole_checkpoint(found.source, local.source, found.companions, env));
    TRY(choose_checkpoint_inputs(planned, local, env.progress));
  } else if (frontend != nullptr) {
    local.source = TRY(with_companions(*frontend, env, found.source, local.source));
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
