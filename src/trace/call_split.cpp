#include "trace/call_split.hpp"

#include <span>

namespace paceline {
namespace {

// A sweep line over spans, which must be added in order of start time. Where spans overlap, the time is
// charged to the one with the lowest rank.
class Sweep {
public:
  static constexpr std::size_t k_ranks = k_overheads.size(); // kernels, and all overhead but `other`

  explicit Sweep(std::size_t iterations) : m_covered(iterations + 1) { m_reached.fill(Duration::min()); }

  void add(std::size_t rank, std::uint32_t iteration, Duration start, Duration span) {
    Covered& covered = m_covered[std::min<std::size_t>(iteration, m_covered.size() - 1)];
    for (; rank < k_ranks; ++rank) {
      const Duration from = std::max(start, m_reached[rank]);
      m_reached[rank] = std::max(m_reached[rank], start + span);
      accumulate(covered[rank], m_reached[rank] - from);
    }
  }

  std::vector<CallSplit> splits() const {
    std::vector<CallSplit> splits;
    splits.reserve(m_covered.size());
    for (const Covered& covered : m_covered) {
      CallSplit& split = splits.emplace_back(CallSplit{covered[0]});
      for (std::size_t rank = 1; rank < k_ranks; ++rank) {
        split.overhead[k_overheads[rank - 1]] = std::max(covered[rank] - covered[rank - 1], 0ns);
      }
    }
    return splits;
  }

private:
  using Covered = std::array<Duration, k_ranks>; // the time covered by spans up to each rank

  std::vector<Covered> m_covered;
  Covered m_reached{};
};

// A long capture is not copied if it is in order already.
template <typename Span>
std::span<const Span> by_start(const std::vector<Span>& spans, std::vector<Span>& copy) {
  if (std::ranges::is_sorted(spans, {}, &Span::start)) {
    return spans;
  }
  copy = spans;
  std::ranges::stable_sort(copy, {}, &Span::start); // a merge sort suits the long ordered runs
  return copy;
}

} // namespace

std::vector<CallSplit> split_calls(const Capture& capture) {
  std::vector<Dispatch> sorted_dispatches;
  std::vector<OverheadSpan> sorted_overhead;
  const std::span<const OverheadSpan> overhead = by_start(capture.overhead, sorted_overhead);
  Sweep sweep(capture.iterations.size());
  auto next = overhead.begin();
  const auto add_overhead_before = [&](Duration time) {
    for (; next != overhead.end() && next->start < time; ++next) {
      sweep.add(1 + static_cast<std::size_t>(next->what), next->iteration, next->start, next->span);
    }
  };
  for (const Dispatch& dispatch : by_start(capture.dispatches, sorted_dispatches)) {
    add_overhead_before(dispatch.start);
    sweep.add(0, dispatch.iteration, dispatch.start, dispatch.span);
  }
  add_overhead_before(Duration::max());
  return sweep.splits();
}

OverheadTimes with_the_rest(const CallSplit& split, Duration call) {
  OverheadTimes times = split.overhead;
  times[Overhead::other] = std::max(std::max(call - split.in_kernels, 0ns) - times.total(), 0ns);
  return times;
}

} // namespace paceline
