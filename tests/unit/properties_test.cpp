// Properties that hold for all inputs. They share one file because RapidCheck is slow to compile.

#include "base/json/json.hpp"
#include "base/process/process.hpp"
#include "diagnose/signature.hpp"
#include "mlir/program.hpp"
#include "mlir/scan/declaration.hpp"
#include "plan/file/suite_file.hpp"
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

ir::Operation any_operation(Random& random, int depth) {
  const auto one_of = [&](const Strings& choices) { return choices[random.next() % choices.size()]; };
  const auto values = [&] {
    std::vector<ir::Value> made(random.next() % 3);
    for (ir::Value& value : made) {
      value = {
        one_of({"%a", "%v1.0", "%arg2"}),
        one_of({"i1", "tensor<?x4xf32, #e<a = 1>>", "!torch.vtensor<[1,?],f16>", "tuple<(i1) -> i1, i8>"})};
    }
    return made;
  };
  const Strings lists{"", "unit", R"(a = "}) : (\22, loc(", b = [1, {c = @"x y"}])",
                      "map = affine_map<(d0) -> (d0)>, set = affine_set<(d0) : (d0 >= 0)>"};
  ir::Operation op{one_of({"a.b", "func.func"}), values(),      values(),
                   one_of({"", "^bb1, ^bb2"}),   one_of(lists), one_of(lists)};
  op.location = one_of({"", "unknown", R"x(callsite("f(x)"("a.py":1:2) at "b":3:4))x"});
  op.regions.resize(depth > 0 ? random.next() % 3 : 0);
  for (ir::Region& region : op.regions) {
    for (std::uint64_t blocks = random.next() % 3; blocks > 0; --blocks) {
      region.push_back({"^bb1", values(), {any_operation(random, depth - 1), any_operation(random, 0)}});
    }
  }
  return op;
}

ir::Operation any_module(Random& random) {
  return {.name = "builtin.module", .regions = {{{.operations = {any_operation(random, 3)}}}}};
}

TEST(Property, AModuleInGenericFormIsReadAsItWasWritten) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    const ir::Operation module = any_module(random);
    return must(ir::parse_program(ir::to_text(module))).module == module;
  }));
}

TEST(Property, ADamagedModuleIsReadOrRefusedWithItsLine) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    Random random(seed);
    const auto program = ir::parse_program(damaged(ir::to_text(any_module(random)), random));
    return program ? program->module.name == "builtin.module" : program.error().message.starts_with("line ");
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
