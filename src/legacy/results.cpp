#include "legacy/results.hpp"

#include "base/process/architecture.hpp"
#include "base/process/host.hpp"
#include "legacy/packing.hpp"
#include "stats/order.hpp"

#include <cmath>
#include <numeric>

namespace paceline {
namespace {

Strings words_of(std::string_view text, std::string_view separators) {
  const auto words = split_words(text, separators);
  return {words.begin(), words.end()};
}

std::string gpu_name(std::string_view id) {
  const std::vector<fs::path> gpus = list_folder("/proc/driver/nvidia/gpus");
  const std::size_t index = parse_number<std::size_t>(id).value_or(gpus.size());
  const std::string name =
    index < gpus.size() ? labelled_value(read_file(gpus[index] / "information").value_or(""), "Model") : "";
  return name.empty() ? "Unknown" : join(words_of(name, " -()/."), "-");
}

Json device_info(const LegacyHost& host) {

  return Json::Object{{"platform_type", "Linux"},
                      {"model", host.model},
                      {"cpu_abi", host_architecture()},
                      {"cpu_uarch", host.cpu_uarch},
                      {"cpu_features", json_list(cpu_features())},
                      {"gpu_name", gpu_name(host.gpu_id)}};
}

std::string runner_of(const LegacyRun& run) {
  if (!run.driver.starts_with("LOCAL")) {
    return "iree-" + legacy_spelling(run.driver);
  }
  return fmt::format("iree-{}{}", run.loader == "VMVX_MODULE" ? "vmvx" : "llvm-cpu",
                     run.driver == "LOCAL_SYNC" ? "-sync" : "");
}

// Google Benchmark reports these aggregates only for several repetitions, so they are computed here in the
// same way.
Json times(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
  }
  return Json::Object{{"mean", std::llround(mean)},
                      {"median", std::llround(median(values))},
                      {"stddev", std::llround(std::sqrt(squares / std::max(count - 1, 1.0)))},
                      {"unit", "ns"}};
}

// From "HOST_LOCAL: 16B peak / 32B allocated / 32B freed / 0B live".
Json memory(std::string_view statistics, std::string_view heap) {
  const Strings words = words_of(labelled_value(statistics, heap), " B/");
  Json::Object fields;
  for (const char* name : {"peak", "allocated", "freed", "live"}) {
    const auto word = std::ranges::find(words, name);
    const bool has_figure = word != words.end() && word != words.begin();
    fields.push_back({name, has_figure ? parse_number<std::int64_t>(*std::prev(word)).value_or(0) : 0});
  }
  fields.push_back({"unit", "bytes"});
  return fields;
}

Json entry_of(const LegacyResult& result, const Json& device) {
  const LegacyRun& run = result.run;
  const Json::Object info{{"name", run.name},
                          {"model_name", run.module.model_name},
                          {"model_tags", json_list(run.module.model_tags)},
                          {"model_source", "ModelSourceType." + run.module.source_type},
                          {"bench_mode", json_list(run.tags)},
                          {"compile_tags", json_list(run.module.compile_tags)},
                          {"runner", runner_of(run)},
                          {"device_info", device},
                          {"run_config_id", run.id}};
  const Json::Object metrics{{"real_time", times(result.real_ns)},
                             {"cpu_time", times(result.cpu_ns)},
                             {"host_memory", memory(result.statistics, "HOST_LOCAL")},
                             {"device_memory", memory(result.statistics, "DEVICE_LOCAL")},
                             {"raw_data", result.report}};
  return Json::Object{{"info", info}, {"metrics", metrics}};
}

} // namespace

Json legacy_results(std::vector<LegacyResult> results, const LegacyHost& host, const std::string& commit) {
  std::ranges::sort(results, {},
                    [](const LegacyResult& result) { return std::string_view(result.run.name); });
  const Json device = device_info(host);
  Json::Array entries;
  for (const LegacyResult& result : results) {
    entries.push_back(entry_of(result, device));
  }
  return Json::Object{{"commit", commit}, {"benchmarks", entries}};
}

} // namespace paceline
