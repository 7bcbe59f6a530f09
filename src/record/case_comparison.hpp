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
  std::optional<double> restored; // only if fresh pairs have confirmed it
  std::string reason;             // why it has no figure
};

// The half of the toolchain that is behind a change. It is `none` if both sides have the same.
enum class Culprit : std::uint8_t { none, compiler, runtime, both, unknown };

constexpr auto enum_names(Culprit /*tag*/) {
  return std::array{"", "compiler", "runtime", "both", "unknown"};
}

// What takes head back to base, and where a case goes wrong.
struct Explanation {
  Culprit cause = Culprit::none;
  Strings flags;                  // empty if none was found
  bool undo = false;              // they are flags in which the sides differ, and not ones to add
  std::optional<double> restored; // of the loss, from fresh pairs; 1 for a failure that is gone
  std::vector<Experiment> tried;
  std::optional<std::string> kernel_benchmark; // the worst kernel alone, below the output folder
  // The candidates that were left when the search was cut short. Nothing in a record of 0.1.0, which did not
  // confirm the shares in `tried`.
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
  std::optional<double> kernel_share; // of the change in a profiled call
};

} // namespace paceline
