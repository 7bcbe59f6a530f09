#include "plan/file/suite_file.hpp"
#include "plan/selection.hpp"
#include "plan/shard.hpp"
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

TEST(Suite, AnAddedDeviceTakesTheTargetsOfItsKindButNoLimits) {
  const auto cases_on = [](const std::string& uri) {
    Suite suite = must(parse_suite(R"(
      models.m.source = 'm.mlir'
      devices.cpu = { driver = 'local-task', targets = ['O0', 'O3'] }
      devices.gpu = { driver = 'vulkan', targets = ['vulkan'] }
      benchmarks = [{ limits.latency = '1ms' }, { devices = ['cpu'], skip = 'hangs with workers' }])",
                                   "/suite/s.toml"));
    const std::string name = add_device(suite, uri);
    return must(make_cases(suite, {.devices = {name}}, {}));
  };
  const auto cases = cases_on("local-sync");
  ASSERT_EQ(ids_of(cases), (Strings{"m/O0/local-sync", "m/O3/local-sync"}));
  EXPECT_EQ(cases[0].device.driver, "local-sync");
  EXPECT_TRUE(cases[0].limits.empty());
  EXPECT_FALSE(cases[0].skip);
  EXPECT_EQ(ids_of(cases_on("vulkan://1")), Strings{"m/vulkan/vulkan-1"});
  EXPECT_EQ(ids_of(cases_on("cuda")), Strings{"m/cuda/cuda"});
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

constexpr std::string_view k_sweeps = R"(
  models.m = { source = 'm{n}.mlir', sweep.n = [8, 1], inputs = ['{n}xf32=1'] }
  models.other.source = 'm.mlir'
  devices.d = { sweep.cores = [1, 2], cores = [4, 6, 8] }
  benchmarks = [{ models = ['m'], devices = ['d'] }, { models = ['other'], devices = ['d@cores=2'] }])";

TEST(Sweep, EachPointHasItsNumberInItsNameAndItsSettings) {
  const auto cases = cases_of(k_sweeps);
  ASSERT_EQ(ids_of(cases), (Strings{"m@n=8/cpu/d@cores=1", "m@n=8/cpu/d@cores=2", "m@n=1/cpu/d@cores=1",
                                    "m@n=1/cpu/d@cores=2", "other/cpu/d@cores=2"}));
  EXPECT_EQ(cases[1].model.source, "/suite/m8.mlir");
  EXPECT_EQ(to_string(cases[1].model.inputs[0]), "8xf32=1");
  EXPECT_EQ(cases[1].device.transport.cores, (std::vector{4, 6}));
  EXPECT_EQ(cases_of(k_sweeps, {.models = {"m"}, .devices = {"d@cores=1"}}).size(), 2U);
  EXPECT_EQ(cases_of(k_sweeps, {.models = {"m@n=1"}, .devices = {"d"}}).size(), 2U);
  EXPECT_EQ(ids_of(cases_of(fmt::format(
              "{}[devices.local]\nsweep.cores = [1]\n[[benchmarks]]\ndevices = ['local']", k_model))),
            Strings{"m/cpu/local@cores=1"});
}

TEST(Sweep, MistakesGiveLineAndCure) {
  EXPECT_TRUE(says(complaint("sweep.n = [1, 2]\nitems = '{n} rows'"), "s.toml:3: n: nothing in m holds {n}"));
  EXPECT_TRUE(says(complaint("sweep = [1, 2]"), "as in sweep = { batch = [1, 8, 64] }"));
  EXPECT_TRUE(says(complaint("sweep.n = [1, 1]\nfunction = 'f{n}'"), "m@n=1: is there twice"));
  EXPECT_TRUE(says(complaint("sweep.n = ['1']\nitems = '{n} rows'"), "must be a whole number"));
  EXPECT_TRUE(says(complaint("[devices.d]\ncores = [0]\nsweep.cores = [2]"), "cannot have 2 of its `cores`"));
}

TEST(Sequence, MistakesGiveLineAndCure) {
  const auto about_call = [](std::string_view keys) {
    return complaint(fmt::format("buffers.cache = '4xf32=0'\n[[models.m.calls]]\nfunction = 'f'\n{}", keys));
  };
  EXPECT_EQ(about_call("inputs = ['$cache']"), "(no error)");
  EXPECT_TRUE(says(about_call("inputs = ['$cahce']"), "s.toml:6: inputs: 'cahce' is neither in `buffers`"));
  EXPECT_TRUE(says(about_call(""), "s.toml:3: cache: no call takes the buffer $cache"));
  EXPECT_TRUE(says(about_call("inputs = ['$cache']\nresults = ['$cach']"), "$cach; did you mean 'cache'?"));
  EXPECT_TRUE(says(about_call("inputs = ['cache']"), "write $cache"));
  EXPECT_TRUE(says(about_call("repeat = 0"), "must be 1 or more"));
  EXPECT_TRUE(says(about_call("repeat = 1001"), "more than 1000 calls"));
  EXPECT_TRUE(says(about_call("inputs = [{ step = 1 }]"), "write either"));
  EXPECT_TRUE(says(about_call("inputs = ['[0]=4xf32=1']"), "a slice is for expected outputs"));
  EXPECT_TRUE(says(complaint("function = 'f'\ncalls = [{ function = 'f' }]"), "belong to each call"));
  EXPECT_TRUE(says(complaint("buffers.cache = '4xf32=0'"), "is for a model with `calls`"));
  EXPECT_TRUE(says(complaint("items = 'many tokens'"), "write it like \"32 tokens\""));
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
