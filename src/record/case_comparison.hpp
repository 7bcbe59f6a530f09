#pragma once

#include "plan/metric.hpp"
#include "record/fault.hpp"
#include "stats/paired.hpp"
#include "trace/call_changes.hpp"

#include <memory>

namespace paceline {

// What a verdict rests on. Stored results were not interleaved, so their verdicts have no guarantee.
enum class Basis : std::uint8_t { sampled, exact, identical, stored };

// One metric, as head / base.
struct Comparison {
  Metric metric = Metric::latency;
  Basis basis = Basis::sampled;
  Verdict verdict = Verdict::inconclusive;
  double ratio = 1;
  std::optional<double> low;
  std::optional<double> high;
  std::uint64_t pairs = 0;
  bool gated = true;          // whether `slower` is a finding
  std::optional<double> base; // the medians
  std::optional<double> head;
};

// Something that is not the same on the two sides of a comparison.
struct SetupChange {
  std::string what;
  std::string base;
  std::string head;
};

// One variation of head, and what came of it.
struct Experiment {
  std::string change;
  std::optional<double> restored; // the share of the loss recovered; set only once confirmed
  std::string reason;             // why it has no figure
};

// The part of the toolchain that caused a change. `none` if both sides use the same toolchain.
enum class Culprit : std::uint8_t { none, compiler, runtime, both, unknown };

constexpr auto enum_names(Culprit /*tag*/) {
  return std::array{"", "compiler", "runtime", "both", "unknown"};
}

// The flags that restore base's behaviour in head, and the location of a fault.
struct Explanation {
  Culprit cause = Culprit::none;
  Strings flags;                  // empty if none was found
  bool undo = false;              // the flags undo a difference between the sides, instead of being new
  std::optional<double> restored; // the share of the loss recovered; 1 for a fixed failure
  std::vector<Experiment> tried;
  std::optional<std::string> kernel_benchmark; // the worst kernel alone, below the output folder
  // The number of candidates left when the search stopped early. Records of 0.1.0 lack this, and their shares
  // in `tried` are unconfirmed.
  std::optional<std::uint64_t> untried;
  std::optional<Fault> fault;
};

struct CaseResult;

// Which sides have a case: both, only head, or only base.
enum class Pairing : std::uint8_t { paired, added, removed };

// How head stands against base.
struct CaseComparison {
  Pairing pairing = Pairing::paired;
  std::shared_ptr<const CaseResult> base; // null unless it is paired
  std::vector<Comparison> metrics;
  std::vector<SetupChange> differences;
  CallChanges changes;
  std::optional<double> kernel_share; // the share of a profiled call's change that is in kernels
};

} // namespace paceline
