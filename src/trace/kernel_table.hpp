#pragma once

#include "trace/capture.hpp"

#include <functional>

namespace paceline {

struct KernelRow {
  std::string name;
  std::uint64_t count = 0; // dispatches, not workgroups
  Duration total{};        // the sum of their spans
  Duration busy{};
};

struct KernelTable {
  std::vector<KernelRow> rows; // slowest first
  std::uint32_t iterations = 0;
  Duration in_kernels{}; // the time in which at least one kernel ran; kernels may overlap
};

using IterationFilter = std::function<bool(std::uint32_t iteration)>;

// Of the iterations that `keep` accepts, or of all.
KernelTable kernel_table(const Capture& capture, const IterationFilter& keep = {});

} // namespace paceline
