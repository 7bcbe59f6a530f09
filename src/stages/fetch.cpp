#include "stages/fetch.hpp"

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
  const std::string hint = suggest(file.filename().string(), neighbours);
  return bad_input("the {} {} does not exist{}", role, display_path(file),
                   hint.ends_with('?') ? hint : "; correct the path");
}

} // namespace

Result<> fetch(Context& /*context*/, Trial& trial) {
  trial.stage = Stage::fetch;
  return for_each_location(trial.spec.model, [](std::string_view role, std::string& location) {
    return check_exists(role, location);
  });
}

} // namespace paceline
