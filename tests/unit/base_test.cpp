#include "base/hash.hpp"
#include "base/json/json.hpp"
#include "base/units.hpp"
#include "support.hpp"

namespace paceline {
namespace {

TEST(Text, GlobsMatchWholeNames) {
  EXPECT_TRUE(glob_match("*/O3/*", "mlp/O3/local"));
  EXPECT_TRUE(glob_match("a?c*", "abc"));
  EXPECT_FALSE(glob_match("mlp", "mlp/O3/local"));
  EXPECT_FALSE(glob_match("*a*a*a*a*a*a*a*a*b", std::string(10000, 'a')));
}

TEST(Text, SuggestsANearNameAndOtherwiseListsThem) {
  EXPECT_EQ(suggest("sorce", {"source", "inputs"}), "; did you mean 'source'?");
  EXPECT_EQ(suggest("zzzzzz", {"source", "inputs"}), "; choose from source, inputs");
}

TEST(Text, PrintableDropsEscapesAndMendsUtf8) {
  EXPECT_EQ(printable("\x1B[31mred\x1B[0m\r\a é \xFF\xED\xA0\x80\n"), "red é ����\n");
}

TEST(Text, ShortensByCharacters) {
  EXPECT_EQ(shorten("ééééé", 3), "éé…");
  EXPECT_EQ(shorten("ééé", 3), "ééé");
}

TEST(Units, ParsesDurationsAsPeopleWriteThem) {
  EXPECT_EQ(must(parse_duration("5ms")), 5ms);
  EXPECT_EQ(must(parse_duration(" 5 ms")), 5ms);
  EXPECT_EQ(must(parse_duration("2.5µs")), 2500ns);
  EXPECT_EQ(must(parse_duration("2min")), 120s);
  for (const char* text : {"5", "", "-1s", "1e99s", "nan s", "1,5ms"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Units, TellsDecimalFromBinarySizes) {
  EXPECT_EQ(must(parse_size("2MB")), 2'000'000);
  EXPECT_EQ(must(parse_size("2 MiB")), 2'097'152);
  EXPECT_EQ(must(parse_size("17")), 17);
}

TEST(Units, RefusesAPercentageThatCouldMeanTwoThings) {
  EXPECT_DOUBLE_EQ(must(parse_fraction("3%")), 0.03);
  EXPECT_DOUBLE_EQ(must(parse_fraction("0.03")), 0.03);
  EXPECT_FALSE(parse_fraction("3"));
}

TEST(Units, FormatsThreeDigits) {
  EXPECT_EQ(format_duration(999ns), "999 ns");
  EXPECT_EQ(format_duration(999'700ns), "1.00 ms");
  EXPECT_EQ(format_duration(45'640us), "45.6 ms");
  EXPECT_EQ(format_size(90'389'967), "90.4 MB");
}

TEST(Hash, IsSha256AndKeepsFieldsApart) {
  EXPECT_EQ(hash_text("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_NE(Hasher().field("ab").field("c").finish(), Hasher().field("a").field("bc").finish());
}

TEST(Random, IsSplitMix64) {
  Random random(0);
  EXPECT_EQ(random.next(), 0xE220A8397B1DCDAFU);
  EXPECT_EQ(random.next(), 0x6E789E6AA1B965F4U);
}

TEST(Json, ErrorsGiveTheirPlaceAndNestingIsBounded) {
  EXPECT_TRUE(says(message_of(parse_json("{\n\"a\": }")), "line 2"));
  EXPECT_TRUE(says(message_of(parse_json(std::string(100000, '['))), "nested more than"));
}

TEST(Files, FindsAMarkerAcrossBlocks) {
  const TempFolder folder = temp_folder();
  must(write_file(folder / "f", std::string((256 * 1024) - 3, 'x') + "marker"));
  EXPECT_TRUE(file_contains(folder / "f", "marker"));
  EXPECT_FALSE(file_contains(folder / "f", "markers"));
}

TEST(Files, RefusesAnEndlessFile) {
  EXPECT_TRUE(says(message_of(read_file("/dev/zero", 1000)), "larger than 1.00 kB"));
}

TEST(Files, DifferentIdsGetDifferentFileNames) {
  EXPECT_NE(safe_file_name("a.b/c"), safe_file_name("a/b.c"));
  EXPECT_EQ(safe_file_name("-rf/../x"), "%2Drf.%2E%2E.x");
}

} // namespace
} // namespace paceline
