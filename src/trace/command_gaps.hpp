#pragma once

// The native profile has no event for a copy or a fill within a command buffer. Each leaves a gap between the
// kernels, and local-task also lists the commands, which says what is in the gap.

#include "trace/capture.hpp"

#include <span>

namespace paceline {

// What a command buffer copies and fills between its barriers.
class CommandList {
public:
  enum class Kind : std::uint8_t { other, barrier, copy, fill };

  struct Bytes {
    double copied = 0;
    double filled = 0;
  };

  // In the order of their indices.
  void add(Kind kind, std::uint64_t bytes);
  std::size_t size() const { return m_regions.size(); }

  // The bytes of the commands that may run between two command indices. nullopt means that end of the list.
  Bytes between(std::optional<std::uint32_t> before, std::optional<std::uint32_t> after) const;

private:
  std::vector<std::uint32_t> m_regions;                // for each command, the number of barriers before it
  std::vector<Bytes> m_totals = std::vector<Bytes>(2); // prefix sums by region; the last is the total
};

struct CommandRun {
  std::uint32_t index = 0;
  Duration start{};
  Duration end{};
};

// For one execution of a command buffer, from `start` to `end`. `commands` is null if they are not listed.
std::vector<OverheadSpan> transfers_in_gaps(std::vector<CommandRun> kernels, Duration start, Duration end,
                                            const CommandList* commands);

} // namespace paceline
