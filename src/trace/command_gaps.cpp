#include "trace/command_gaps.hpp"

namespace paceline {

void CommandList::add(Kind kind, std::uint64_t bytes) {
  m_regions.push_back(static_cast<std::uint32_t>(m_totals.size() - 2));
  if (kind == Kind::barrier) {
    m_totals.push_back(m_totals.back());
  } else if (kind == Kind::copy) {
    m_totals.back().copied += static_cast<double>(bytes);
  } else if (kind == Kind::fill) {
    m_totals.back().filled += static_cast<double>(bytes);
  }
}

CommandList::Bytes CommandList::between(std::optional<std::uint32_t> before,
                                        std::optional<std::uint32_t> after) const {
  const std::size_t first = before && *before < size() ? m_regions[*before] : 0;
  const std::size_t last = after && *after < size() ? m_regions[*after] : m_totals.size() - 2;
  const Bytes& from = m_totals[std::min(first, last)];
  const Bytes& to = m_totals[last + 1];
  return {to.copied - from.copied, to.filled - from.filled};
}

std::vector<OverheadSpan> transfers_in_gaps(std::vector<CommandRun> kernels, Duration start, Duration end,
                                            const CommandList* commands) {
  // Transfers are faster than this even with a fault on every page, so the rest of a longer gap is other
  // work.
  constexpr double k_most_ns_per_byte = 5;
  std::vector<OverheadSpan> spans;
  std::optional<std::uint32_t> before;
  const auto close_gap = [&](Duration until, std::optional<std::uint32_t> after) {
    const Duration gap = until - start;
    if (gap < k_shortest_transfer) {
      return;
    }
    if (commands == nullptr) {
      spans.push_back({Overhead::copy_or_fill, 0, start, gap});
    } else if (const auto [copied, filled] = commands->between(before, after); copied + filled > 0) {
      const double ns_per_byte = std::min(to_ns(gap) / (copied + filled), k_most_ns_per_byte);
      const Duration copying = from_ns(copied * ns_per_byte);
      spans.push_back({Overhead::copy, 0, start, copying});
      spans.push_back({Overhead::fill, 0, start + copying, from_ns(filled * ns_per_byte)});
    }
  };
  std::ranges::sort(kernels, {}, &CommandRun::start);
  for (const CommandRun& kernel : kernels) {
    close_gap(std::min(kernel.start, end), kernel.index);
    if (kernel.end >= start) {
      start = kernel.end;
      before = kernel.index;
    }
  }
  close_gap(end, std::nullopt);
  return spans;
}

} // namespace paceline
