#pragma once

#include "record/comparison.hpp"

namespace paceline {

// The decisions of a bisection, apart from how versions are built and run.

// What a version does with the case.
struct VersionState {
  enum class Kind : std::uint8_t { works, wrong, broken, unusable };

  Kind kind = Kind::works;
  std::string signature; // with its stage; it tells one failure from another
  std::string reason;
};

struct Search {
  Strings versions;             // oldest first
  std::optional<Metric> metric; // nothing if only failures count
  VerdictRule rule;
  Duration budget{}; // for one comparison
  std::uint64_t seed = 0;

  std::function<VersionState(std::size_t version)> state_of;
  // Whether measuring two versions could only show noise. It may be left out.
  std::function<bool(std::size_t base, std::size_t head)> are_identical;
  // Of two versions that work. Nothing if one has stopped working.
  std::function<std::optional<std::pair<Sampler, Sampler>>(std::size_t base, std::size_t head)> samplers_of;

  // Comparisons that need not be made again. An interrupted search resumes from them.
  std::map<std::string, Comparison> decided;
  std::function<void()> on_decision;
};

// Finds the first version that is as bad as the last, if the last is worse than the first.
Bisection bisect_versions(Search& search);

// Compares every version with the one before it.
Bisection scan_versions(Search& search);

} // namespace paceline
