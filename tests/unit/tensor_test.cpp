#include "support.hpp"
#include "tensor/archive.hpp"
#include "tensor/compare.hpp"
#include "tensor/deviation.hpp"
#include "tensor/npy.hpp"
#include "tensor/value.hpp"

#include <cmath>

namespace paceline {
namespace {

ElementType type_named(std::string_view name) {
  return must(element_type_named(name));
}

Tensor tensor(std::string_view text) {
  const Value value = must(parse_value(text));
  return must(value.form == ValueForm::random ? random_tensor(value.type, value.body, 0)
                                              : literal_tensor(value.type, value.body));
}

bool matches(std::string_view actual, std::string_view expected, const Tolerance& tolerance = {}) {
  return compare_tensors(tensor(actual), tensor(expected), tolerance).agreement == Agreement::match;
}

Blindness blindness(std::string_view expected, const Tolerance& tolerance = {}) {
  return blindness_of(tensor(expected), tensor(expected).type.element, tolerance);
}

TEST(Deviation, IsTheLargestErrorOverTheLargestRightValue) {
  const auto error = [](const char* actual, const char* right) {
    return deviation_of(tensor(actual), tensor(right)).relative();
  };
  EXPECT_EQ(error("2xf32=2 -8", "2xf32=1 -8"), 0.125);
  EXPECT_EQ(error("3xf32=-1e9 2 -8", "3xf32=-1e9 1 -8"), 0.125);
  EXPECT_EQ(error("3xf32=8192 2 512", "3xf32=8192 1 512"), 1.0 / 8192);
  EXPECT_EQ(error("2xf32=nan -inf", "2xf32=nan -inf"), 0);
  EXPECT_EQ(error("2xf32=nan 1", "2xf32=1 1"), k_infinity);
  EXPECT_EQ(error("1x2xf32=1", "2xf32=1"), k_infinity);
  EXPECT_GT(error("1xi64=9007199254740993", "1xi64=9007199254740992"), 0);
  EXPECT_EQ(unordered_deviation_of(tensor("1x2xf32=1 2"), tensor("2xf32=2 1")).relative(), 0);
}

TEST(Deviation, ANudgeMovesOnlyTheLastDigitOfFractions) {
  const Tensor fractions = tensor("100xf16=0.3");
  const double moved = deviation_of(nudged(fractions, 1), fractions).relative();
  EXPECT_TRUE(moved > 0 && moved <= epsilon_of(type_named("f16"))) << moved;
  EXPECT_EQ(nudged(tensor("100xf32=3"), 1).bytes, tensor("100xf32=3").bytes);
}

TEST(Tolerance, TheDefaultShrinksOnlyForSmallProbabilities) {
  EXPECT_FALSE(matches("20000xf32=0", "20000xf32=5e-5"));
  EXPECT_TRUE(matches("20000xf32=5.1e-5", "20000xf32=5e-5"));
  EXPECT_TRUE(matches("20000xf32=0", "20000xf32=5e-5", {.atol = 1e-4}));
  EXPECT_TRUE(matches("20000xf32=0", "20000xf32=-5e-5"));
  EXPECT_TRUE(matches("512x512xf32=0", "512x512xf32=1e-5"));
  EXPECT_FALSE(matches("20000x3xf32=0", "20000x3xf32=5e-5"));
  EXPECT_TRUE(matches("2xf32=0 1", "2xf32=7e-5 1"));
  EXPECT_TRUE(matches("2xf32=-1e-5", "2xf32=3e-5 7e-5")); // as rounding leaves them
}

TEST(Tolerance, IntegersDifferOnlyByTheirOwn) {
  EXPECT_FALSE(matches("i8=1", "i8=2", {.atol = 5, .rtol = 5, .ulps = 5}));
  EXPECT_TRUE(matches("2xi8=-1 5", "2xi8=0 4", {.int_atol = 1}));
  EXPECT_FALSE(matches("i8=-128", "i8=127", {.int_atol = 1}));
  EXPECT_FALSE(matches("ui8=0", "ui8=255", {.int_atol = 1}));
  EXPECT_TRUE(matches("ui8=127", "ui8=128", {.int_atol = 1}));
  EXPECT_FALSE(matches("i1=0", "i1=1", {.int_atol = 1}));
}

TEST(Blindness, IsWhereZerosOrNansWouldMatch) {
  EXPECT_EQ(blindness("2xf32=nan inf"), Blindness::nothing_finite);
  EXPECT_EQ(blindness("2xf32=nan 1"), Blindness::none);
  EXPECT_EQ(blindness("2xf32=1e-7 0"), Blindness::zero_would_match);
  EXPECT_EQ(blindness("2xf32=1e-7 0", {.atol = 1e-9}), Blindness::none);
  EXPECT_EQ(blindness("2xf32=1e-7 0", {.cosine = 0.01}), Blindness::none);
  EXPECT_EQ(blindness("2xf32=1 2", {.rtol = 1}), Blindness::zero_would_match);
  EXPECT_EQ(blindness("2xi32=0 -1"), Blindness::none);
  EXPECT_EQ(blindness("2xi32=0 -1", {.int_atol = 1}), Blindness::zero_would_match);
}

TEST(Archive, ADamagedOneIsReadOrRefusedWithItsName) {
  const TempFolder folder = temp_folder();
  Random random(15);
  for (const fs::path& sample : list_folder(test_data() / "archives")) {
    const ArchivedTensor first = must(list_archive(sample)).at(0);
    const Tensor ones = tensor("4xf32=1");
    EXPECT_EQ(must(read_archived(sample, first, ones.type)).bytes, ones.bytes);
    const fs::path file = folder / sample.filename();
    for (int i = 0; i < 300; ++i) {
      must(write_file(file, damaged(must(read_file(sample)), random)));
      const auto entries = list_archive(file);
      EXPECT_TRUE(entries || says(message_of(entries), sample.filename().string()));
      for (const ArchivedTensor& entry : entries.value_or(std::vector<ArchivedTensor>())) {
        EXPECT_EQ(read_archived(file, entry, ones.type).value_or(ones).bytes.size(), 16);
      }
    }
  }
}

TEST(SmallFloats, EveryBitPatternSurvivesDecodingAndEncoding) {
  for (const char* name : {"f16", "bf16", "f8E4M3FN", "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ", "f8E8M0FNU"}) {
    const ElementType type = type_named(name);
    for (std::uint64_t bits = 0; bits >> type.bits == 0; ++bits) {
      if (const double value = decode_float(type, bits); !std::isnan(value)) {
        ASSERT_EQ(encode_float(type, value), bits) << name;
      }
    }
  }
}

TEST(SmallFloats, HaveTheirPublishedExtremes) {
  EXPECT_EQ(decode_float(type_named("f16"), 0x7BFF), 65504);
  EXPECT_EQ(decode_float(type_named("f16"), 1), 0x1p-24);
  EXPECT_EQ(decode_float(type_named("bf16"), 0x3F80), 1);
  EXPECT_EQ(decode_float(type_named("f8E4M3FN"), 0x7E), 448);
  EXPECT_EQ(decode_float(type_named("f8E4M3FNUZ"), 0x7F), 240);
  EXPECT_EQ(decode_float(type_named("f8E5M2"), 0x7B), 57344);
  EXPECT_TRUE(std::isnan(decode_float(type_named("f8E5M2FNUZ"), 0x80)));
}

TEST(SmallFloats, RoundTiesToEvenAndOverflowToInfinity) {
  EXPECT_EQ(encode_float(type_named("bf16"), 257), encode_float(type_named("bf16"), 256));
  EXPECT_EQ(encode_float(type_named("bf16"), 259), encode_float(type_named("bf16"), 260));
  EXPECT_EQ(encode_float(type_named("f16"), 65520), 0x7C00);
}

TEST(Value, KeepsIreesMeaning) {
  EXPECT_EQ(tensor("2xi8").bytes, std::string(2, '\0'));
  EXPECT_EQ(tensor("3xi8=7").bytes, "\7\7\7");
  EXPECT_EQ(tensor("2x2xi8=[1, 2][3 -1]").bytes, "\1\2\3\xFF");
  EXPECT_EQ(tensor("2xi4=1 -2").bytes, "\xE1");
  EXPECT_EQ(must(parse_value("7.5")).form, ValueForm::scalar);
}

TEST(Value, MistakesNameTheCure) {
  EXPECT_TRUE(says(message_of(parse_value("4xf32=1 2")), "needs 4 values"));
  EXPECT_TRUE(says(message_of(parse_value("4xi64=random")), "random:0..7"));
  EXPECT_TRUE(says(message_of(parse_value("4xi8=random:0..300")), "'300' is not a value of type i8"));
  EXPECT_TRUE(says(message_of(parse_value("4xfloat")), "element type"));
  EXPECT_TRUE(says(message_of(parse_value("x.npy")), "write @x.npy"));
  EXPECT_TRUE(says(message_of(parse_value("99999999999x99999999999xf32")), "the limit for one tensor"));
}

TEST(RandomValues, NeverChange) {
  // From the first outputs of SplitMix64 with seed 0, which are e220a8397b1dcdaf and 6e789e6aa1b965f4.
  EXPECT_TRUE(matches("2xf32=random", "2xf32=0.7666216164272852 -0.13694400590298006", {.ulps = 0}));
  EXPECT_TRUE(matches("2xi64=random:10..265", "2xi64=185 254"));
}

TEST(RandomValues, StayBelowTheOpenEndAfterRounding) {
  const Tensor values = tensor("20000xbf16=random");
  for (std::uint64_t i = 0; i < 20000; ++i) {
    const double value = decode_float(values.type.element, values.component(i));
    ASSERT_TRUE(value >= -1 && value < 1) << value;
  }
}

TEST(Compare, AddsAbsoluteAndRelativeTolerance) {
  EXPECT_TRUE(matches("f32=1000.09", "f32=1000"));
  EXPECT_FALSE(matches("f32=1000.11", "f32=1000"));
  EXPECT_FALSE(matches("f32=1000.09", "f32=1000", {.rtol = 0}));
  EXPECT_TRUE(matches("f16=1.001", "f16=1"));
}

TEST(Compare, NanAndInfinityMatchOnlyThemselves) {
  for (const Tolerance& loose : {Tolerance{.atol = 1e30}, {.ulps = 1000}, {.cosine = 0.4}}) {
    EXPECT_TRUE(matches("3xf32=nan inf -inf", "3xf32=nan inf -inf", loose));
    EXPECT_FALSE(matches("2xf32=1 nan", "2xf32=1 1", loose));
    EXPECT_FALSE(matches("2xf32=1 1", "2xf32=1 nan", loose));
    EXPECT_FALSE(matches("f32=3.4028235e38", "f32=inf", loose));
    EXPECT_FALSE(matches("f32=-inf", "f32=inf", loose));
  }
}

TEST(Compare, CountsUlpsAcrossZero) {
  EXPECT_TRUE(matches("f32=0", "f32=-0", {.ulps = 0}));
  EXPECT_TRUE(matches("f32=1e-45", "f32=-1e-45", {.ulps = 2}));
  EXPECT_FALSE(matches("f32=1e-45", "f32=-1e-45", {.ulps = 1}));
}

TEST(Compare, CosineLooksAtDirectionAlone) {
  EXPECT_TRUE(matches("2xf32=2 4", "2xf32=1 2", {.cosine = 1e-6}));
  EXPECT_FALSE(matches("2xf32=2 1", "2xf32=1 2", {.cosine = 1e-2}));
  EXPECT_FALSE(matches("2xf32=0", "2xf32=1 2", {.cosine = 1e-2}));
}

TEST(Compare, IntegersMustBeEqualWhateverTheTolerance) {
  EXPECT_FALSE(matches("i64=9007199254740993", "i64=9007199254740992", {.atol = 10}));
  EXPECT_TRUE(matches("i8=-1", "ui8=255"));
}

TEST(Compare, SaysHowManyAreWrongAndWhereTheWorstIs) {
  EXPECT_EQ(
    compare_tensors(tensor("2x3xf32=1 2.5 3 4 5 9"), tensor("2x3xf32=1 2 3 4 5 6"), {}).explanation,
    "2 of 6 elements wrong; the worst is at [1, 2]: 9, expected 6 (tolerance: atol 0.0001, rtol 0.0001)");
  EXPECT_EQ(compare_tensors(tensor("2x3xf32"), tensor("6xf32"), {}).explanation,
            "it is 2x3xf32, expected 6xf32");
  EXPECT_FALSE(matches("4xf32", "4xi32"));
  EXPECT_FALSE(matches("cf64=1 2", "cf64=1 3"));
}

std::string npy(std::string_view dictionary, std::string_view data) {
  return fmt::format("\x93NUMPY\1{}{}{}{}{}", '\0', static_cast<char>(dictionary.size()), '\0', dictionary,
                     data);
}

TEST(Npy, ConvertsFortranAndBigEndianOrder) {
  const TempFolder folder = temp_folder();
  must(write_file(folder / "a.npy", npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }",
                                        std::string("\0\1\0\4\0\2\0\5\0\3\0\6", 12))));
  EXPECT_EQ(must(read_npy(folder / "a.npy")).bytes, tensor("2x3xi16=1 2 3 4 5 6").bytes);
}

TEST(Npy, AnyCutIsCalledTruncated) {
  const TempFolder folder = temp_folder();
  const std::string whole = npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", "12345678");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    must(write_file(folder / "a.npy", whole.substr(0, size)));
    ASSERT_TRUE(says(message_of(read_npy(folder / "a.npy")), "truncated"));
  }
}

} // namespace
} // namespace paceline
