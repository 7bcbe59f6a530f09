#pragma once

// Telling the error that rounding leaves from that of a fault.

#include "experiments/fault/inquest.hpp"

namespace paceline {

// An output that is further off is of no use, whatever the cause.
inline constexpr double k_most_rounding = 0.25;

enum class Rounding : std::uint8_t { is_the_cause, is_ruled_out, may_be_the_cause };

// Half of the digits are wrong. This decides where no experiment can.
bool is_far_beyond_rounding(double error, double epsilon);

// For a piece that gives wrong values on the bad side.
Result<Rounding> judge_rounding(const Inquest& inquest, const ir::Piece& piece);

// Whether the case's outputs move as far as they are off when only the last digit of each input changes.
Result<bool> is_as_sensitive(const Inquest& inquest, const Complaint& complaint);

} // namespace paceline
