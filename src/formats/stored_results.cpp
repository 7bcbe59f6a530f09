#include "formats/stored_results.hpp"

#include "base/json5.hpp"
#include "formats/google_benchmark.hpp"
#include "record/record_json.hpp"

namespace paceline {

Result<Record> read_stored_results(const fs::path& path) {
  const fs::path file = is_folder(path) ? path / k_record_file : path;
  const std::string name = display_path(file);
  const std::string text = TRY(read_file(file));
  if (trim(text).empty()) {
    return bad_input("{} is empty, as Google Benchmark leaves it when its filter matches nothing", name);
  }
  Result<Json> json = parse_json(text);
  if (!json) { // Google Benchmark writes bare NaNs and control bytes
    json = TRY(parse_json5(text, name)).value();
  }
  return at(name, is_google_benchmark(*json) ? record_of_google_benchmark(*json) : record_from_json(*json));
}

} // namespace paceline
