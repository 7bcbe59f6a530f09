#pragma once

// Which parts of a call changed between two builds, and whether that is more than noise.

#include "trace/kernel_match.hpp"

namespace paceline {

struct OverheadChange : TimeChange {
  Overhead what = Overhead::other;
};

struct CallChanges {
  std::vector<KernelChange> kernels;    // most time lost first
  std::vector<OverheadChange> overhead; // in the same order; empty unless both sides have overhead times
  std::uint64_t pairs = 0;              // the number of profile pairs; 0 in a record written by 0.1.0

  // Whether the changes that are not certain are too small to be worth more pairs.
  bool is_explained() const;
  // Whether the largest certain change is that of a kernel.
  bool is_led_by_kernel() const;
};

// From a single profile of each side. That cannot separate a change from noise, so no change is `certain`.
CallChanges changes_between(const CallProfile& base, const CallProfile& head);

// From pairs of profiles, each pair taken in random order. A change is `certain` if it significantly exceeds
// `threshold`, relative to its own time. The family-wise false positive rate stays below 5% even if this is
// called after every new pair.
CallChanges changes_between(std::span<const CallProfile> base, std::span<const CallProfile> head,
                            double threshold);

} // namespace paceline
