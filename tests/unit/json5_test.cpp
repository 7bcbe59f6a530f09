#include "base/json/json5.hpp"
#include "support.hpp"

namespace paceline {
namespace {

std::string as_json(std::string_view text) {
  return must(parse_json5(text, "f")).value().dump();
}

TEST(Json5, ReadsWhatPeopleWrite) {
  EXPECT_EQ(
    as_json(
      "\xEF\xBB\xBF// note\r\n{a: [+1, .5, 0x10,], /* x */ 'b': 'it\\'s \\u00e9\\ud83d\\ude00', c: null,}"),
    must(parse_json(R"({"a": [1, 0.5, 16], "b": "it's é😀", "c": null})")).dump());
}

TEST(Json5, AnErrorGivesItsPlace) {
  EXPECT_TRUE(says(message_of(parse_json5("{\n  \"a\": [1 2]}", "f.json")),
                   "f.json:2:11: not valid JSON: expected a comma or ]"));
  EXPECT_TRUE(says(message_of(parse_json5(std::string(999, '['), "f")), "nested more than"));
}

TEST(Json5, AgreesWithTheStrictParserOnAllThatThatAccepts) {
  const std::string sample =
    R"({"name": "a\tb\"\u0041", "list": [1, -2.5e3, true, null, {"k": []}], "n": 12345})";
  Random random(8);
  int compared = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = damaged(sample, random);
    const auto lenient = parse_json5(text, "f");
    if (const auto strict = parse_json(text); strict && !contains(text, {"\0", 1})) {
      ASSERT_EQ(must(lenient).value().dump(), strict->dump()) << text;
      ++compared;
    }
  }
  EXPECT_GT(compared, 20);
}

} // namespace

} // namespace paceline
