#pragma once

#include "trace/capture.hpp"

namespace paceline {

// What was going on during one call. No moment counts twice, however many threads were at work.
struct CallSplit {
  Duration in_kernels{};
  OverheadTimes overhead; // excludes `other`, which with_the_rest() computes
};

// One for each iteration, and a last one for all that precedes the first.
std::vector<CallSplit> split_calls(const Capture& capture);

// Returns the overhead of `split`, with `other` set to the rest of `call`.
OverheadTimes with_the_rest(const CallSplit& split, Duration call);

} // namespace paceline
