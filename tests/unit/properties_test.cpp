// Properties that hold for all inputs. They share one file because RapidCheck is slow to compile.

#include "base/json/json.hpp"
#include "base/process/process.hpp"
#include "diagnose/signature.hpp"
#include "mlir/declaration.hpp"
#include "plan/suite_file.hpp"
#include "stats/series.hpp"
#include "support.hpp"
#include "tensor/value.hpp"

#include <rapidcheck.h>

namespace paceline {
namespace {

// Text made of the pieces that a grammar cares about, which finds more than arbitrary bytes do.
std::string assembled(const std::vector<std::uint8_t>& choices, const Strings& pieces) {
  std::string text;
  for (const std::uint8_t choice : choices) {
    text += pieces[choice % pieces.size()];
  }
  return text;
}

TEST(Property, AnyBytesSurviveJsonAsValidText) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    return must(parse_json(Json(bytes).dump())).text() == valid_utf8(bytes);
  }));
}

TEST(Property, ShellQuotingGivesBackTheWord) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& choices) {
    const std::string word =
      assembled(choices, {"a", " ", "'", "\"", "$x", "\\", "*", "\n", "`", ";", "~", "é", "#"});
    return must(run_process({.argv = {"sh", "-c", "printf %s " + shell_quote(word)}})).out == word;
  }));
}

TEST(Property, AValueThatParsesPrintsAsItself) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& choices) {
    const std::string text =
      assembled({choices.begin(), choices.begin() + std::min<std::ptrdiff_t>(std::ssize(choices), 4)},
                {"2x", "f32", "i8=", "f32=", "1", " -3", "random", ":0..5", "@a", "&"});
    const auto value = parse_value(text);
    return !value || must(parse_value(to_string(*value))) == *value;
  }));
}

TEST(Property, ASuiteIsAcceptedOrRefusedWithItsName) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& choices) {
    const auto suite =
      parse_suite(assembled(choices, {"[", "]", "models", ".", "a", "=", "\"x\"", "\n", "{", "}", ",", "1",
                                      "source", "[models.m]\n", "inputs=[", "[[benchmarks]]\n"}),
                  "s.toml");
    return suite || suite.error().message.starts_with("s.toml");
  }));
}

TEST(Property, DeclarationsGiveNoMoreArgumentsThanCommasAllow) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& choices) {
    const std::string text = "(" + assembled(choices, {"%a: ", "tensor<", "2x", "f32", ">", ",", ")", "\"",
                                                       "->", "!torch.vtensor<[", "],"});
    return std::ssize(parse_arguments(text)) <= std::ranges::count(text, ',') + 1;
  }));
}

TEST(Property, ScrubbingHidesNumbers) {
  EXPECT_TRUE(rc::check([](std::uint32_t a, std::uint32_t b) {
    return scrub(fmt::format("have {} of tensor<{}xf32> at 0x{:x}.", a, b, a)) == "have N of tensor<> at N";
  }));
}

TEST(Property, TheIntervalHoldsTheMedianAndScalesWithTheSamples) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint16_t>& numbers) {
    std::vector<double> samples(numbers.begin(), numbers.end());
    const auto interval = median_interval(samples);
    if (!interval) {
      return samples.size() < k_fewest_samples;
    }
    const double middle = median(samples);
    std::ranges::for_each(samples, [](double& sample) { sample *= 4; });
    return interval->low <= middle && middle <= interval->high &&
           must(median_interval(samples)).low == 4 * interval->low;
  }));
}

} // namespace
} // namespace paceline
