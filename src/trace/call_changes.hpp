#pragma once

// Which parts of a call changed between two builds, and whether that is more than noise.

#include "trace/kernel_match.hpp"

namespace paceline {

struct OverheadChange : TimeChange {
  Overhead what = Overhead::other;
};

struct CallChanges {
  std::vector<KernelChange> kernels;    // most time lost first
  std::vector<OverheadChange> overhead; // the same; empty unless both sides know it
  std::uint64_t pairs = 0;              // of profiles; 0 in a record of 0.1.0, which judged no change

  // Whether the changes that are not certain are too small to be worth more pairs.
  bool is_explained() const;
  // Whether the largest certain change is that of a kernel.
  bool is_led_by_kernel() const;
};

// One profile of each side cannot tell a change from noise, so none of these is certain.
CallChanges changes_between(const CallProfile& base, const CallProfile& head);

// From pairs of profiles, each in the order of a coin flip. A change is certain if it is shown to exceed
// `threshold`, as a share of its own time. If nothing has changed, the chance that any ever is stays below
// 5%, however often this is asked as pairs come in.
CallChanges changes_between(std::span<const CallProfile> base, std::span<const CallProfile> head,
                            double threshold);

} // namespace paceline
