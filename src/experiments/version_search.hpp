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
  bool only_differs = false; // `wrong` only by comparison with another version's outputs
  std::string line;          // of the source, if its compiler objects to one
  bool could_not_parse = false;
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
  // Samplers for two working versions. Nothing if one has stopped working.
  std::function<std::optional<Samplers>(std::size_t base, std::size_t head)> samplers_of;

  // A hash of all that can affect a measurement of the version, or nothing if that is unknown. It may be left
  // out.
  std::function<std::optional<std::string>(std::size_t version)> fingerprint_of;
  // Comparisons that need not be made again, if their fingerprints still hold. An interrupted search resumes
  // from them.
  std::map<std::string, Comparison> decided;
  std::function<void()> on_decision;
  std::function<void(const std::string& base, const std::string& head)> on_reuse;
};

// Finds the first version that is as bad as the last, if the last is worse than the first. If the first fails
// and the last works, it finds the fix.
Bisection bisect_versions(Search& search);

// Compares every version with the one before it.
Bisection scan_versions(Search& search);

} // namespace paceline
