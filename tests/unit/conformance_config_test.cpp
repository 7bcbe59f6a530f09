#include "base/json/json.hpp"
#include "formats/conformance_config.hpp"
#include "support.hpp"

namespace paceline {
namespace {

using enum CaseList;

TEST(ConformanceConfig, AnEditKeepsOrderCommentsAndLayout) {
  const std::string before = R"({
  iree_compile_flags: [], iree_run_module_flags: [],
  // Why.
  expected_run_failures: [
    "a", // flaky driver
    // About d.
    "d",
    "e" // last
  ],
  "skip_run_tests": []
}
)";
  EXPECT_EQ(must(with_lists(before, {{"b", {run_failures}}, {"e", {skip_run}}, {"z", {compile_failures}}})),
            R"({
  iree_compile_flags: [], iree_run_module_flags: [],
  // Why.
  expected_run_failures: [
    "a", // flaky driver
    "b",
    // About d.
    "d"
    // last
  ],
  "skip_run_tests": [
    "e"
  ],
  "expected_compile_failures": [
    "z"
  ]
}
)");
}

TEST(ConformanceConfig, AnyEditsGiveTheWantedListsAndKeepStrictJsonStrict) {
  const std::string flags = R"("iree_compile_flags": ["--a b"], "iree_run_module_flags": [])";
  Random random(6);
  for (std::string text : {"{" + flags + R"(, "skip_run_tests": ["3", "1", "3"]})",
                           "{\r\n\t" + flags + ",\r\n\t\"skip_run_tests\": [\r\n\t]\r\n}",
                           "{/*#*/" + flags + ", skip_run_tests: [ //#\n'1' /*#*/ , /*#*/\n'2', '3', ],}"}) {
    const std::string original = text;
    for (int round = 0; round < 200; ++round) {
      const std::string name = std::to_string(random.next() % 6);
      const CaseLists lists =
        random.coin() ? CaseLists{static_cast<CaseList>(random.next() % 4)} : CaseLists{};
      auto expected = must(parse_conformance_config(text, "c.json")).listed;
      expected[name] = lists;
      std::erase_if(expected, [](const auto& entry) { return entry.second.empty(); });
      text = must(with_lists(text, {{name, lists}}));
      ASSERT_EQ(must(parse_conformance_config(text, "c.json")).listed, expected) << text;
      ASSERT_EQ(parse_json(text).has_value(), parse_json(original).has_value()) << text;
    }
    EXPECT_EQ(std::ranges::count(text, '#'), std::ranges::count(original, '#')) << text;
    EXPECT_EQ(must(parse_conformance_config(text, "c.json")).compile_flags, Strings{"--a=b"});
  }
}

} // namespace

} // namespace paceline
