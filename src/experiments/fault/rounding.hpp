#pragma once

// Telling the error that rounding leaves from that of a fault.

#include "experiments/fault/inquest.hpp"

namespace paceline {

// The largest relative error that is put down to rounding. An output that is further off is useless anyway.
inline constexpr double k_most_rounding = 0.25;

enum class Rounding : std::uint8_t { is_the_cause, is_ruled_out, may_be_the_cause };

// Whether about half of the digits are wrong. This is the fallback where no experiment can decide.
bool is_far_beyond_rounding(double error, double epsilon);

// Whether rounding explains the wrong values that a piece gives on the bad side.
Result<Rounding> judge_rounding(const Inquest& inquest, const ir::Piece& piece);

// Whether changing the last digit of each input moves the case's outputs by about as much as their error.
Result<bool> is_as_sensitive(const Inquest& inquest, const Complaint& complaint);

} // namespace paceline
