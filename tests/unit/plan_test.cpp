#include "plan/selection.hpp"
#include "plan/shard.hpp"
#include "plan/suite_file.hpp"
#include "support.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_model = "[models.m]\nsource = 'm.mlir'\n";

std::vector<Case> cases_of(std::string_view text, const Selection& selection = {}, const Flags& extra = {}) {
  return must(make_cases(must(parse_suite(text, "/suite/s.toml")), selection, extra));
}

std::string complaint(std::string_view rest) {
  return message_of(parse_suite(fmt::format("{}{}", k_model, rest), "s.toml"));
}

TEST(Suite, AModelAloneIsOneCaseOnTheHostCpu) {
  const auto cases = cases_of(k_model);
  ASSERT_EQ(ids_of(cases), Strings{"m/cpu/local"});
  EXPECT_EQ(cases[0].model.source, "/suite/m.mlir");
  EXPECT_EQ(cases[0].device.driver, "local-task");
  EXPECT_TRUE(has(cases[0].flags.compile.words(), "--iree-llvmcpu-target-cpu=host"));
}

TEST(Suite, CasesKeepTheFilesOrderAndDevicesRunOnlyTheirTargets) {
  const auto cases = cases_of(R"(
    models.z.source = 'z.mlir'
    models.a.source = 'a.vmfb'
    targets.slow.flags = []
    targets.fast.flags = []
    devices.cpu.driver = 'local-sync'
    devices.gpu = { driver = 'vulkan', targets = ['vulkan'] })");
  EXPECT_EQ(ids_of(cases),
            (Strings{"z/slow/cpu", "z/fast/cpu", "z/vulkan/gpu", "a/prebuilt/cpu", "a/prebuilt/gpu"}));
  EXPECT_EQ(cases[2].flags.compile.words(), Strings{"--iree-hal-target-device=vulkan"});
}

TEST(Suite, EntriesThatNameOneCaseAddUp) {
  const std::string suite = fmt::format("{}{}", k_model, R"(
    [presets.pr]
    trace = 'off'
    [[benchmarks]]
    targets = ['O0', 'O3']
    limits = { latency = '5 ms', module_size = '2MB' }
    [[benchmarks]]
    targets = ['O3']
    presets = ['pr']
    limits.latency = '4ms')");
  EXPECT_EQ(cases_of(suite).at(1).trace, TraceLevel::kernels);
  const auto cases = cases_of(suite, {.presets = {"pr"}});
  ASSERT_EQ(ids_of(cases), Strings{"m/O3/local"});
  EXPECT_EQ(cases[0].trace, TraceLevel::off);
  ASSERT_EQ(cases[0].limits.size(), 2);
  EXPECT_EQ(cases[0].limits[0].bound, 2e6);
  EXPECT_EQ(cases[0].limits[1].bound, 4e6);
  EXPECT_EQ(ids_of(cases_of(suite, {.filters = {"*/O0/*"}})), Strings{"m/O0/local"});
}

TEST(Suite, MistakesGiveFileLineAndCure) {
  EXPECT_EQ(complaint("input = []"), "s.toml:3: unknown key 'input'; did you mean 'inputs'?");
  EXPECT_EQ(complaint("function = 3"), "s.toml:3: function: must be a string; put it in quotes");
  EXPECT_EQ(complaint("[[benchmarks]]\nmodels = [\n'n']"),
            "s.toml:5: models: there is no model named 'n'; did you mean 'm'?");
  EXPECT_TRUE(
    says(complaint("[[benchmarks]]\nlimits.latency = 5"), "s.toml:4: latency: '5' is not a duration"));
  EXPECT_TRUE(says(complaint("flags = ['--a --b']"), "s.toml:3: flags: '--a --b' is not one flag"));
  EXPECT_TRUE(says(complaint("[models.'a/b']\nsource = 'x'"), "s.toml:3: 'a/b' cannot be a name"));
  EXPECT_TRUE(says(complaint("tolerance.cosine = 0.9999"), "write 1e-4"));
  EXPECT_TRUE(says(message_of(parse_suite("format = 2", "s.toml")), "update paceline"));
}

TEST(Suite, BrokenTomlNeverAborts) {
  for (const char* text : {"[.a]", "[=]", "a=[}", "a=[1,}"}) {
    EXPECT_TRUE(says(complaint(text), "s.toml:3:")) << text;
  }
  EXPECT_TRUE(says(complaint(join(Strings(200000, "a"), ".") + " = 1"), "limit on nesting"));
}

// The sanitizers' build sees what would go wrong here.
TEST(Suite, AccentsOutsideQuotesAreRefusedAtTheirLine) {
  for (const char* const line : {"[models.café]", "é = 1", "function = é", "function =\u00a0'f'"}) {
    EXPECT_TRUE(complaint(line).starts_with("s.toml:3:")) << line;
  }
}

TEST(Suite, AByteOrderMarkAndCrlfChangeNothing) {
  EXPECT_EQ(ids_of(cases_of("\xEF\xBB\xBF[models.m]\r\nsource = 'm.mlir'\r\n")), Strings{"m/cpu/local"});
}

TEST(Suite, FlagsUnderTestDoNotReachTheReference) {
  const Flag tested("--iree-opt-data-tiling");
  const Flag typed("--iree-input-demote-f64-to-f32=false");
  const auto cases = cases_of(fmt::format("{}reference.target = 'cpu'", k_model), {},
                              {.compile = {tested.text(), typed.text()}});
  EXPECT_TRUE(cases[0].flags.compile.contains(tested));
  EXPECT_FALSE(must(cases[0].reference_build).flags.contains(tested));
  EXPECT_TRUE(must(cases[0].reference_build).flags.contains(typed));
}

} // namespace
} // namespace paceline
