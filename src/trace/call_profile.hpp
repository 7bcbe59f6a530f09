#pragma once

// Where the time of one undisturbed call goes.

#include "base/text.hpp"
#include "trace/capture.hpp"

#include <span>

namespace paceline {

// One kernel's time within one call of the model.
struct KernelTime {
  std::string name;
  std::optional<double> calls; // nothing where dispatches cannot be told apart
  Duration time{};
  Duration busy{};

  // Captures do not have the following fields. stages/roofline fills them in.
  std::optional<std::uint64_t> flops;
  std::optional<std::uint64_t> bytes;
  std::optional<Duration> floor; // the least that this work can take on its device
  Strings layers;
};

struct CallProfile {
  std::vector<KernelTime> kernels; // slowest first
  std::optional<Duration> call;    // nothing if the capture has no clock; `overhead` is then zero
  OverheadTimes overhead;
};

// What the benchmark tool says of the calls in a capture.
struct CapturedCalls {
  std::uint64_t warmup = 0;
  std::vector<Duration> timed; // which follow the warm-up
  std::uint64_t batch_size = 1;
  bool are_marked = true; // whether each call is one iteration of the capture
  double quantile = 0;    // the quantile of call times that represents an undisturbed call
};

// The quantile is taken for each dispatch by itself, so it holds even if every call was preempted somewhere.
CallProfile undisturbed_call(const Capture& capture, const CapturedCalls& calls);

// Combines the profiles of separate processes, taking the interquartile mean of each part. Needs at least
// one.
CallProfile typical_profile(std::span<const CallProfile> profiles);

struct KernelTable;

// The profile of an average call. `calls` is the number of model calls that the table covers.
CallProfile mean_call(const KernelTable& table, double calls);

} // namespace paceline
