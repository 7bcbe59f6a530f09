#pragma once

#include "trace/capture.hpp"

#include <functional>

namespace paceline {

struct Spread {
  Duration median{};
  Duration p95{};
};

// By nearest rank. Nothing for no durations.
std::optional<Spread> spread_of(std::vector<Duration> durations);

struct KernelRow {
  std::string name;
  std::optional<std::uint64_t> count; // dispatches, not workgroups; nothing if they cannot be told apart
  Duration total{};                   // the sum of their spans
  Duration busy{};
  std::optional<Spread> spread;
};

struct KernelTable {
  std::vector<KernelRow> rows; // slowest first
  std::uint32_t iterations = 0;
  Duration in_kernels{}; // the time in which at least one kernel ran; kernels may overlap
  // The time that the iterations took. Not for a console log, where printing makes up most of it.
  std::optional<Duration> in_iterations;
  OverheadTimes overhead; // the parts of outside_kernels()

  Duration kernel_time() const;
  std::optional<Duration> outside_kernels() const;
};

using IterationFilter = std::function<bool(std::uint32_t iteration)>;

// Of the iterations that `keep` accepts, or of the whole capture.
KernelTable kernel_table(const Capture& capture, const IterationFilter& keep = {});

// A filter that drops the first `count` iterations.
IterationFilter skipping_first(std::uint32_t count);

} // namespace paceline
