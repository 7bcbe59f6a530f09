#include "base/json/json5.hpp"
#include "plan/metric.hpp"
#include "support.hpp"

namespace paceline {
namespace {

Json definitions_in(const std::string& schema) {
  return must(read_json_file(test_data() / "../../schemas" / schema))["$defs"];
}

Strings metric_names() {
  const auto names = enum_names(Metric());
  return {names.begin(), names.end()};
}

TEST(Metrics, TheSuiteSchemaHasALimitForEach) {
  const Json definitions = definitions_in("suite.schema.json");
  Strings keys;
  for (const Json::Member& limit : definitions["limits"]["properties"].members()) {
    keys.push_back(limit.key);
  }
  EXPECT_EQ(keys, metric_names());
}

TEST(Metrics, TheRecordSchemaNamesEach) {
  const Json definitions = definitions_in("record.schema.json");
  Strings names;
  for (const Json& name : definitions["metric"]["enum"].items()) {
    names.push_back(name.text());
  }
  EXPECT_EQ(names, metric_names());
}

} // namespace
} // namespace paceline
