#pragma once

#include "base/text.hpp"
#include "trace/times.hpp"

namespace paceline {

// For one call of the model.
struct KernelTime {
  std::string name;
  std::optional<double> calls; // nothing where dispatches cannot be told apart
  Duration time{};
  Duration busy{};
};

// Kernels that do the same work in two builds. One side is empty for a kernel that is new or gone.
struct KernelChange {
  Strings base;
  Strings head;
  Duration base_time{};
  Duration head_time{};
  Duration delta{}; // head - base
};

// Pairs kernels although they were renumbered, renamed, fused or split. Every kernel is in exactly one
// change, and the one that lost most time comes first.
std::vector<KernelChange> match_kernels(const std::vector<KernelTime>& base,
                                        const std::vector<KernelTime>& head);

struct KernelTable;

// `calls` is how many calls of the model the table covers.
std::vector<KernelTime> per_call(const KernelTable& table, double calls);

} // namespace paceline
