#pragma once

// The time of a call in which no kernel runs.

#include "base/text.hpp"
#include "trace/times.hpp"

#include <array>

namespace paceline {

// Where two overlap, the time goes to the earlier one. Some captures show that memory was being written, and
// not whether by a copy or by a fill.
enum class Overhead : std::uint8_t { copy, fill, copy_or_fill, allocation, other };

constexpr auto enum_names(Overhead /*tag*/) {
  return std::array{"copy", "fill", "copy_or_fill", "allocation", "other"};
}

inline constexpr std::array k_overheads{Overhead::copy, Overhead::fill, Overhead::copy_or_fill,
                                        Overhead::allocation, Overhead::other};

// "(copies)", for a list of kernels.
std::string title_of(Overhead what);

// A pause between kernels that is any shorter is the driver's bookkeeping.
inline constexpr Duration k_shortest_transfer = 5us;

class OverheadTimes {
public:
  Duration& operator[](Overhead what) { return m_times[static_cast<std::size_t>(what)]; }
  Duration operator[](Overhead what) const { return m_times[static_cast<std::size_t>(what)]; }

  Duration total() const;

private:
  std::array<Duration, k_overheads.size()> m_times{};
};

// Divides `copy_or_fill` as a second capture of the same call does. If that has far less of the two, the
// pauses were something else.
OverheadTimes sorted_like(OverheadTimes times, const OverheadTimes& second_capture);

} // namespace paceline
