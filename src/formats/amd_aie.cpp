#include "formats/amd_aie.hpp"

#include "base/hash.hpp"

namespace paceline {

bool is_amd_aie_history(const Json& json) {
  return !json.items().empty() && !json.items().front()["commit_hash"].is_null();
}

Result<std::vector<Record>> records_of_amd_aie(const Json& json) {
  std::vector<Record> records;
  for (const Json& run : json.items()) {
    Record record{.command = RecordKind::run,
                  .complete = true,
                  .run_id = hash_text(run.dump()).substr(0, 16),
                  .revision = {run["commit_hash"].text()}};
    if (record.revision.id.empty()) {
      return bad_input("run {} has no `commit_hash`", records.size() + 1);
    }
    for (const Json& test : run["tests"].items()) {
      CaseResult& result =
        record.cases.emplace_back(CaseResult{.id = test["name"].text(), .machine = run["cpu"].text()});
      const Json& mean = test["time_mean"];
      const std::string time = fmt::format(
        "{} {}", mean.number() ? std::string(trim(mean.dump())) : mean.text(), test["time_mean_unit"].text());
      // A result that is missing is written as 0.
      if (const Duration latency =
            TRY(at(fmt::format("run {}, {}", records.size() + 1, result.id), parse_duration(time)));
          latency > 0ns) {
        result.latency = Estimate{latency};
      } else {
        result.status = CaseSkipped{};
      }
    }
    records.push_back(std::move(record));
  }
  return records;
}

} // namespace paceline
