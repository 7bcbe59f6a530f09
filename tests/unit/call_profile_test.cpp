#include "support.hpp"
#include "trace/call_profile.hpp"
#include "trace/call_split.hpp"
#include "trace/command_gaps.hpp"
#include "trace/kernel_table.hpp"
#include "trace/read_capture.hpp"

namespace paceline {
namespace {

using enum Overhead;

// Four calls of four dispatches of 4 us. Each call loses 4 ms in another of them.
Capture always_preempted() {
  Capture capture{.kernels = {{"k"}}};
  Duration now = 1s;
  for (std::uint32_t call = 0; call < 4; ++call) {
    capture.iterations.push_back({now, 4016us});
    for (std::uint32_t place = 0; place < 4; ++place) {
      const Duration span = place == call ? 4004us : 4us;
      capture.dispatches.push_back({0, call, now, span, span});
      now += span;
    }
  }
  return capture;
}

TEST(CallProfile, AKernelKeepsItsTimeThoughEveryCallIsPreemptedInIt) {
  for (const bool are_marked : {true, false}) {
    const CallProfile profile = undisturbed_call(
      always_preempted(),
      {.timed = std::vector<Duration>(4, 4016us), .are_marked = are_marked, .quantile = 0.25});
    EXPECT_EQ(profile.kernels.at(0).time, 16us);
    EXPECT_EQ(profile.kernels.at(0).calls, 4);
    EXPECT_EQ(profile.call, 16us);
  }
}

TEST(CallSplit, AMomentGoesToAKernelBeforeACopyAndToACopyBeforeAllocation) {
  const Capture capture{
    .kernels = {{"k"}},
    .dispatches = {{0, 0, 20us, 20us}},
    .overhead = {{allocation, 0, 50us, 30us}, {copy, 0, 10us, 50us}, {copy, 0, 15us, 10us}},
    .iterations = {{0us, 100us}}};
  const CallSplit split = split_calls(capture).front();
  const OverheadTimes times = with_the_rest(split, 100us);
  EXPECT_EQ(std::tuple(split.in_kernels, times[copy], times[allocation], times[other]),
            std::tuple(20us, 30us, 20us, 30us));
}

TEST(CallSplit, ThePartsOfEveryRealCaptureAddUpToItsTimeOutsideKernels) {
  int captures = 0;
  for (const fs::path& file : list_folder(test_data() / "traces")) {
    if (file.extension() == ".tracy" || file.extension() == ".ireeprof") {
      const KernelTable table = kernel_table(must(read_capture(file, {})), skipping_first(0));
      EXPECT_EQ(table.overhead.total(), table.outside_kernels()) << file;
      EXPECT_EQ(table.overhead[fill], 0ns) << file; // the model has none
      ++captures;
    }
  }
  EXPECT_GT(captures, 8);
}

OverheadTimes sum_of(const std::vector<OverheadSpan>& spans) {
  OverheadTimes times;
  std::ranges::for_each(spans, [&](const OverheadSpan& one) { times[one.what] += one.span; });
  return times;
}

TEST(CommandGaps, AGapBelongsToTheCommandsInItAndIsNoLongerThanTheyCanTake) {
  using Kind = CommandList::Kind;
  CommandList commands;
  for (const auto& [kind, bytes] : std::vector<std::pair<Kind, std::uint64_t>>{{Kind::fill, 1'000'000},
                                                                               {Kind::barrier, 0},
                                                                               {Kind::other, 0},
                                                                               {Kind::barrier, 0},
                                                                               {Kind::other, 0},
                                                                               {Kind::barrier, 0},
                                                                               {Kind::copy, 1000}}) {
    commands.add(kind, bytes);
  }
  const std::vector<CommandRun> kernels{{2, 100us, 110us}, {4, 500us, 510us}};
  const OverheadTimes listed = sum_of(transfers_in_gaps(kernels, 0us, 4510us, &commands));
  EXPECT_EQ(std::tuple(listed[fill], listed[copy], listed.total()), std::tuple(100us, 5us, 105us));
  EXPECT_EQ(sum_of(transfers_in_gaps(kernels, 0us, 511us, nullptr))[copy_or_fill], 490us);
}

TEST(Overhead, ASecondCaptureDividesTheGapsOnlyAsFarAsItBearsThemOut) {
  OverheadTimes gaps;
  gaps[copy_or_fill] = 100us;
  OverheadTimes second;
  EXPECT_EQ(sorted_like(gaps, second)[other], 100us);
  second[copy] = 90us;
  second[fill] = 30us;
  const OverheadTimes sorted = sorted_like(gaps, second);
  EXPECT_EQ(std::tuple(sorted[copy], sorted[fill], sorted.total()), std::tuple(75us, 25us, 100us));
}

} // namespace
} // namespace paceline
