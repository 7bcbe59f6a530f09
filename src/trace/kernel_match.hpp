#pragma once

#include "trace/call_profile.hpp"

namespace paceline {

// What one part of a call takes in two builds.
struct TimeChange {
  Duration base_time{};
  Duration head_time{};
  Duration delta{};            // head - base
  std::optional<Duration> low; // with `high`, a 95% interval for `delta`, given enough profiles
  std::optional<Duration> high;
  bool certain = false; // the change is significant, and large enough to be called a cause
};

// Kernels that do the same work in two builds. One side is empty for a kernel that is new or gone.
struct KernelChange : TimeChange {
  Strings base;
  Strings head;
};

// Pairs kernels although they were renumbered, renamed, fused or split. Every kernel is in exactly one
// change, and the one that lost most time comes first.
std::vector<KernelChange> match_kernels(const std::vector<KernelTime>& base,
                                        const std::vector<KernelTime>& head);

} // namespace paceline
