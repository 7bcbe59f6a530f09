#pragma once

// The time of a call in which no kernel runs.

#include "base/text.hpp"
#include "trace/times.hpp"

#include <array>

namespace paceline {

// Where two kinds overlap, the time is charged to the one listed first. `copy_or_fill` is for captures that
// cannot tell the two apart.
enum class Overhead : std::uint8_t { copy, fill, copy_or_fill, allocation, other };

constexpr auto enum_names(Overhead /*tag*/) {
  return std::array{"copy", "fill", "copy_or_fill", "allocation", "other"};
}

inline constexpr std::array k_overheads{Overhead::copy, Overhead::fill, Overhead::copy_or_fill,
                                        Overhead::allocation, Overhead::other};

// "(copies)", for a list of kernels.
std::string title_of(Overhead what);

// A shorter gap between kernels is taken to be the driver's bookkeeping, not a copy or a fill.
inline constexpr Duration k_shortest_transfer = 5us;

class OverheadTimes {
public:
  Duration& operator[](Overhead what) { return m_times[static_cast<std::size_t>(what)]; }
  Duration operator[](Overhead what) const { return m_times[static_cast<std::size_t>(what)]; }

  Duration total() const;

private:
  std::array<Duration, k_overheads.size()> m_times{};
};

// Splits `copy_or_fill` into `copy` and `fill` in the proportions of a second capture of the same call. Time
// far beyond what that capture shows goes to `other`.
OverheadTimes sorted_like(OverheadTimes times, const OverheadTimes& second_capture);

} // namespace paceline
