#include "formats/stored_results.hpp"

#include "base/hash.hpp"
#include "base/json/json5.hpp"
#include "formats/amd_aie.hpp"
#include "formats/google_benchmark.hpp"
#include "record/record_json.hpp"

namespace paceline {

Result<std::vector<Record>> read_stored_runs(const fs::path& path) {
  const fs::path file = is_folder(path) ? path / k_record_file : path;
  const std::string name = display_path(file);
  std::vector<Record> records;
  if (auto large = TRY(read_large_record(file))) {
    records.push_back(std::move(*large));
    if (records.front().run_id.empty()) {
      records.front().run_id = TRY(hash_file(file)).substr(0, 16);
    }
    return records;
  }
  const std::string text = TRY(read_file(file));
  if (trim(text).empty()) {
    return bad_input("{} is empty, as Google Benchmark leaves it when its filter matches nothing", name);
  }
  const Json json = TRY(parse_lenient_json(text, name));
  if (is_amd_aie_history(json)) {
    return at(name, records_of_amd_aie(json));
  }
  Record& record = records.emplace_back(
    TRY(at(name, is_google_benchmark(json) ? record_of_google_benchmark(json) : record_from_json(json))));
  if (record.run_id.empty()) {
    record.run_id = hash_text(text).substr(0, 16);
  }
  return records;
}

Result<Record> read_stored_results(const fs::path& path) {
  std::vector<Record> records = TRY(read_stored_runs(path));
  if (records.size() != 1) {
    return bad_input("{} holds {}; `paceline history add` reads such a file", display_path(path),
                     count_of(records.size(), "run"));
  }
  return std::move(records.front());
}

} // namespace paceline
