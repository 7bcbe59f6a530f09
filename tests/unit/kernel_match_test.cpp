#include "support.hpp"
#include "trace/kernel_match.hpp"
#include "trace/kernel_name.hpp"

#include <set>

namespace paceline {
namespace {

KernelTime kernel(std::string_view name, Duration time) {
  return {fmt::format("main_dispatch_{}", name), 1, time};
}

TEST(KernelMatch, RenumberedAndRenamedKernelsPairUp) {
  const auto changes = match_kernels(
    {kernel("0_matmul_64x512x256_f32", 10us), kernel("1_matmul_64x128x512_f32", 20us)},
    {kernel("3_matmul_like_64x512x256_f32", 11us), kernel("4_matmul_like_64x128x512_f32", 50us)});
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].base, Strings{"main_dispatch_1_matmul_64x128x512_f32"});
  EXPECT_EQ(changes[0].delta, 30us);
  EXPECT_EQ(changes[1].delta, 1us);
}

TEST(KernelMatch, ATiledMatmulIsOneChangeWithItsPacking) {
  const auto changes =
    match_kernels({kernel("0_pack_f32", 1us), kernel("1_pack_f32", 1us),
                   kernel("2_mmt4d_64x64x512x8x8x1_f32", 7us), kernel("3_unpack_f32", 1us)},
                  {kernel("0_matmul_512x512x512_f32", 600us)});
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].base.size(), 4);
  EXPECT_EQ(changes[0].delta, 590us);
}

TEST(KernelMatch, UnrelatedKernelsAreNewAndGone) {
  const auto changes =
    match_kernels({kernel("0_softmax_8x8xf32", 4us)}, {kernel("0_conv_1x8x8x4x3x3x4_f32", 9us)});
  ASSERT_EQ(changes.size(), 2);
  EXPECT_TRUE(changes[0].base.empty());
  EXPECT_TRUE(changes[1].head.empty());
}

TEST(KernelMatch, EveryKernelIsInExactlyOneChange) {
  const Strings descriptions{"matmul_8x8x8_f32",   "pack_f32",        "unpack_f32",  "mmt4d_1x1x8x8x8x1_f32",
                             "elementwise_64_f32", "generic_8x8_f32", "slow_memcpy", "x"};
  Random random(3);
  for (int round = 0; round < 300; ++round) {
    std::array<std::vector<KernelTime>, 2> sides;
    for (auto& side : sides) {
      for (std::uint64_t i = random.next() % 9; i > 0; --i) {
        side.push_back(
          kernel(fmt::format("{}_{}", i, descriptions[random.next() % descriptions.size()]), 1us));
      }
    }
    std::array<std::multiset<std::string>, 2> matched;
    for (const KernelChange& change : match_kernels(sides[0], sides[1])) {
      matched[0].insert(change.base.begin(), change.base.end());
      matched[1].insert(change.head.begin(), change.head.end());
    }
    for (std::size_t side = 0; side < 2; ++side) {
      ASSERT_EQ(matched[side].size(), sides[side].size());
      ASSERT_TRUE(std::ranges::all_of(
        sides[side], [&](const KernelTime& one) { return matched[side].contains(one.name); }));
    }
  }
}

TEST(KernelTags, AUsersTagComesBeforeTheKind) {
  EXPECT_EQ(tag_of("f_dispatch_2_batch_matmul_4x8x8x8_f32", {}), "matmul");
  EXPECT_EQ(tag_of("f_dispatch_2_slow_memcpy", {}), "data movement");
  EXPECT_EQ(tag_of("f_dispatch_2_batch_matmul_4x8x8x8_f32", {must(parse_tag("attention=*batch*"))}),
            "attention");
}

} // namespace
} // namespace paceline
