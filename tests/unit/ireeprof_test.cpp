#include "support.hpp"
#include "trace/ireeprof.hpp"
#include "trace/kernel_table.hpp"

namespace paceline {
namespace {

Result<Capture> parse_profile(std::string_view bytes) {
  ByteSource source(bytes);
  return read_ireeprof(source);
}

std::string profile_bytes(std::string_view name) {
  return must(read_file(test_data() / "traces" / name));
}

TEST(Ireeprof, CountsDroppedEvents) {
  EXPECT_EQ(must(parse_profile(profile_bytes("3.14-dropped.ireeprof"))).lost_events, 910);
  EXPECT_EQ(must(parse_profile(profile_bytes("3.14-local-sync.ireeprof"))).lost_events, 0);
}

TEST(Ireeprof, WarmUpIterationsCanBeLeftOut) {
  const KernelTable table =
    kernel_table(must(parse_profile(profile_bytes("3.14-local-sync.ireeprof"))), skipping_first(3));
  EXPECT_EQ(table.iterations, 7);
  EXPECT_EQ(table.rows.front().count, 14);
}

TEST(Ireeprof, AFileCutAtAnyByteIsRefusedOrMarked) {
  const std::string whole = profile_bytes("3.14-vulkan.ireeprof");
  EXPECT_EQ(must(parse_profile(whole)).damage, "");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const auto capture = parse_profile(std::string_view(whole).substr(0, size));
    ASSERT_TRUE(!capture || !capture->damage.empty()) << size;
  }
}

TEST(KernelTable, OverlappingKernelsCountOnceTowardsTimeInKernels) {
  const Capture capture{
    .kernels = {{"a"}, {"b"}},
    .dispatches = {{1, 0, 5ns, 10ns}, {0, 0, 0ns, 10ns}, {0, 0, 6ns, 1ns}, {0, 0, 20ns, 2ns}}};
  EXPECT_EQ(kernel_table(capture).in_kernels, 17ns);
}

} // namespace
} // namespace paceline
