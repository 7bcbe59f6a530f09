#include "stages/prepare/fetch/repository.hpp"

#include "base/json/json5.hpp"
#include "plan/hub.hpp"
#include "stages/frontends/checkpoint.hpp"
#include "stages/frontends/frontend.hpp"
#include "stages/prepare/fetch/download.hpp"

namespace paceline {
namespace {

struct Listing {
  std::string commit;
  Strings files;
};

Result<Listing> list_repository(HubAddress address, Store& cache, Progress& progress) {
  address.path.clear();
  const Json json = TRY(read_json_file(TRY(download(cache, progress, to_string(address)))));
  Listing listing{.commit = percent_encoded(json["sha"].text())};
  for (const Json& file : json["siblings"].items()) {
    if (const std::string name = file["rfilename"].text(); is_inner_name(name)) {
      listing.files.push_back(name);
    }
  }
  return listing;
}

// Safetensors come first, since they hold no code.
std::optional<std::string> checkpoint_among(const Strings& files) {
  for (const char* pattern : {"model.safetensors", "model-00001-of-?????.safetensors", "pytorch_model.bin",
                              "pytorch_model-00001-of-?????.bin"}) {
    const auto file = std::ranges::find_if(files, std::bind_front(glob_match, pattern));
    if (file != files.end() && has(files, k_checkpoint_config)) {
      return *file;
    }
  }
  return std::nullopt;
}

Failed several_files(std::string_view repository, Strings files,
                     const std::optional<std::string>& checkpoint) {
  constexpr std::size_t k_most_shown = 20;
  const std::size_t count = files.size();
  files.resize(std::min(count, k_most_shown));
  for (std::string& file : files) {
    file = fmt::format("{}/{}", repository, percent_encoded(file));
  }
  if (count > files.size()) {
    files.push_back(fmt::format("and {} more", count - files.size()));
  }
  if (checkpoint) {
    files.push_back(fmt::format("{}/{} (to export it from PyTorch)", repository, *checkpoint));
  }
  return bad_input("{} has {} model files; name one:\n{}", repository, count, join(files, "\n"));
}

// The names of the `files` that are in the same folder as `path`.
Strings neighbours_of(const fs::path& path, const Strings& files) {
  Strings names;
  for (const fs::path file : files) {
    if (file.parent_path() == path.parent_path()) {
      names.push_back(file.filename().string());
    }
  }
  return names;
}

} // namespace

bool needs_listing(std::string_view source) {
  const Frontend* const frontend = frontend_for(source);
  return is_repository(source) || (is_on_hub(source) && frontend != nullptr && frontend->is_checkpoint);
}

Result<std::string> choose_file(std::string_view repository, const Strings& files, std::string_view runtime) {
  const auto is_wanted = [&](const std::string& file) {
    const Frontend* const frontend = frontend_for(file);
    return frontend != nullptr && (runtime.empty() || frontend->runtime.name == runtime);
  };
  Strings programs;
  Strings pickled_programs;
  for (const std::string& file : files) {
    if (is_wanted(file) && !frontend_for(file)->is_checkpoint) {
      (frontend_for(file)->is_pickle ? pickled_programs : programs).push_back(file);
    }
  }
  auto checkpoint = checkpoint_among(files);
  checkpoint = checkpoint && is_wanted(*checkpoint) ? checkpoint : std::nullopt;
  if (programs.empty() && checkpoint) {
    return *checkpoint;
  }
  programs = programs.empty() ? pickled_programs : programs;
  if (programs.size() > 1) {
    return several_files(repository, programs, checkpoint);
  }
  if (programs.empty() && !runtime.empty()) {
    return bad_input("{} has no model that {} reads; choose another reference, or none", repository, runtime);
  }
  if (programs.empty()) {
    return bad_input("{} has no ONNX or TFLite file, and no model.safetensors with a {}; name a file in it",
                     repository, k_checkpoint_config);
  }
  return programs.front();
}

Result<HubModel> find_in_repository(const Model& model, Store& cache, Progress& progress) {
  HubAddress address = TRY(parse_hub_address(model.source));
  const Listing listing = TRY(list_repository(address, cache, progress));
  const bool is_chosen = address.path.empty();
  if (is_chosen) {
    address.path =
      percent_encoded(TRY(choose_file(to_string(address), listing.files, model.reference.runtime)));
  }
  const bool was_pinned = std::exchange(address.revision, listing.commit) == listing.commit;
  HubModel found{to_string(address)};
  if (is_chosen || !was_pinned) {
    progress.note(
      fmt::format("{}: using {}; for another file or revision, name it in full", model.name, found.source));
  }
  if (needs_listing(found.source)) {
    found.companions = checkpoint_companions_among(fs::path(address.path).filename().string(),
                                                   neighbours_of(address.path, listing.files));
  }
  return found;
}

Result<std::vector<Value>> inputs_from_configs(const HubModel& model, Store& cache, Progress& progress) {
  return read_checkpoint_inputs([&](const std::string& name) -> Result<fs::path> {
    return has(model.companions, name) ? download(cache, progress, location_beside(model.source, name))
                                       : fs::path();
  });
}

} // namespace paceline
