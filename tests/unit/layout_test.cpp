#include "base/process/process.hpp"
#include "plan/metric.hpp"
#include "report/document/wrap.hpp"
#include "report/parts/kernel_labels.hpp"
#include "support.hpp"
#include "tensor/element_type.hpp"

namespace paceline {
namespace {

std::string random_text(Random& random, const Strings& pieces, std::uint64_t most_pieces) {
  std::string text;
  for (std::uint64_t count = 1 + (random.next() % most_pieces); count > 0; --count) {
    text += pieces[random.next() % pieces.size()];
  }
  return text;
}

TEST(Change, IsAFactorOfAtLeastOneWithItsDirection) {
  EXPECT_EQ(format_change(0.1), "10x faster");
  EXPECT_EQ(format_change(1.034), "1.03x slower");
  EXPECT_EQ(format_change(9.997), "10x slower");
  EXPECT_EQ(format_change(0.4, Metric::memory), "2.50x smaller");
  EXPECT_EQ(format_change(0.9999, Metric::module_size), "slightly smaller");
  EXPECT_EQ(format_change(k_infinity, Metric::copy_count), "up from 0");
  EXPECT_EQ(format_change(0.46, 0.921), "1.09x to 2.17x faster");
  EXPECT_EQ(format_change(0.5, 1.0), "1.00x to 2.00x faster");
  EXPECT_EQ(format_change(1.0, 2.0), "1.00x to 2.00x slower");
  EXPECT_EQ(format_change(0.97, 1.05), "1.03x faster to 1.05x slower");
}

TEST(KernelLabels, NameTheFunctionOnlyAmongSeveral) {
  const std::string decode = "decode_bs1$async_dispatch_12_matmul_8x8_f32";
  const std::string prefill = "prefill$async_dispatch_12_matmul_8x8_f32";
  EXPECT_EQ(KernelLabels(Strings{decode, "(copies)"})(decode).text, "12:matmul_8x8_f32");
  EXPECT_EQ(KernelLabels(Strings{decode, prefill})(decode).text, "decode_bs1/12:matmul_8x8_f32");
  for (const char* other : {"(copies)", "my_kernel", "main_dispatch_3", "_encoding_0_encode_8x8xf32"}) {
    EXPECT_EQ(KernelLabels(Strings{other})(other).text, other);
  }
}

TEST(Width, WideCharactersTakeTwoColumnsAndAccentsNone) {
  EXPECT_EQ(display_width("模型e\u0301"), 5);
  EXPECT_EQ(shorten("模型模型", 6), "模型…");
  const Table table{{{"case"}, {"time", Align::right}}, {{{"模型"}, {"1 ms"}}, {{"model"}, {"20 ms"}}}};
  EXPECT_EQ(render_text({table}, {}), "case    time\n模型    1 ms\nmodel  20 ms\n");
}

TEST(Wrapping, KeepsAPathWhole) {
  const Line line{{{"The tool's output is in "}, path_span("my results/logs/a.log")}};
  EXPECT_EQ(render_text({line}, {.width = 30}), "The tool's output is in\n'my results/logs/a.log'\n");
}

TEST(Wrapping, ACommandStillGivesTheShellItsWords) {
  Random random(1);
  for (int run = 0; run < 50; ++run) {
    Strings words{"printf", "<%s>"};
    std::string expected;
    for (int i = 0; i < 8; ++i) {
      words.push_back(random_text(random, {"a", " ", "'", "\"", "\\", "--flag=", "$x", "模"}, 6));
      expected += "<" + words.back() + ">";
    }
    const std::string text = render_text({ShellCommand{shell_line(words)}}, {.width = 30});
    ASSERT_GT(split_lines(text).size(), 1);
    ASSERT_EQ(must(run_process({.argv = {"sh", "-c", text}})).out, expected) << text;
  }
}

TEST(Wrapping, ATableFitsAndKeepsEveryWordAndNumber) {
  Random random(2);
  for (int run = 0; run < 300; ++run) {
    Table table{{{"case"}, {"verdict"}, {"base", Align::right}, {"head", Align::right}, {"note"}}};
    for (int row = 0; row < 3; ++row) {
      table.rows.push_back({{random_text(random, {"name/", "模型"}, 10)},
                            {random_text(random, {"some words ", "more "}, 9)},
                            {fmt::format("{} ms", random.next() % 1000)},
                            {fmt::format("{} us", random.next() % 1000)},
                            {random_text(random, {"a note ", "a_long_kernel_name_128x128x128_f32 "}, 12)}});
    }
    const std::size_t width = 60 + (random.next() % 60);
    const std::string text = render_text({table}, {.width = width});
    for (const std::string_view line : split_lines(text)) {
      ASSERT_LE(display_width(line), width) << text;
    }
    for (const auto& row : table.rows) {
      ASSERT_TRUE(contains(text, row[0].text) && contains(text, row[2].text) && contains(text, row[3].text))
        << text;
      for (const std::string_view word : split_words(row[4].text)) {
        ASSERT_TRUE(contains(text, word)) << text;
      }
    }
  }
}

TEST(Report, EndsWithTheGravestFindingInATerminalAndStartsWithItInMarkdown) {
  const Report report{.findings = {{line_of("grave")}, {line_of("slight")}},
                      .warnings = {line_of("busy")},
                      .details = {line_of("kernels")}};
  EXPECT_EQ(render_text(in_terminal_order(report, Detail::findings), {}),
            "Warnings\n  busy\n\nslight\n\ngrave\n");
  EXPECT_TRUE(render_text(in_terminal_order(report, Detail::everything), {}).starts_with("kernels\n"));
  EXPECT_TRUE(render_markdown(report).starts_with("grave\n\nslight\n\n<details><summary>Warnings"));
}

} // namespace
} // namespace paceline
