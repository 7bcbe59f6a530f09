#pragma once

// Where the time of one undisturbed call goes.

#include "base/text.hpp"
#include "trace/capture.hpp"

#include <span>

namespace paceline {

// For one call of the model.
struct KernelTime {
  std::string name;
  std::optional<double> calls; // nothing where dispatches cannot be told apart
  Duration time{};
  Duration busy{};

  // No capture has these; see stages/roofline.
  std::optional<std::uint64_t> flops;
  std::optional<std::uint64_t> bytes;
  std::optional<Duration> floor; // the least that this work can take on its device
  Strings layers;
};

struct CallProfile {
  std::vector<KernelTime> kernels; // slowest first
  std::optional<Duration> call;    // nothing, and no overhead, if the capture has no clock
  OverheadTimes overhead;
};

// What the benchmark tool says of the calls in a capture.
struct CapturedCalls {
  std::uint64_t warmup = 0;
  std::vector<Duration> timed; // which follow the warm-up
  std::uint64_t batch_size = 1;
  bool are_marked = true; // each is one iteration of the capture
  double quantile = 0;    // of the calls, that stands for an undisturbed one
};

// The quantile is taken for each dispatch by itself, so it holds even if every call was preempted somewhere.
CallProfile undisturbed_call(const Capture& capture, const CapturedCalls& calls);

// Of one profile or more, each from a process of its own: for each part, the mean of its middle half.
CallProfile typical_profile(std::span<const CallProfile> profiles);

struct KernelTable;

// The mean. `calls` is how many calls of the model the table covers.
CallProfile mean_call(const KernelTable& table, double calls);

} // namespace paceline
