#pragma once

#include "record/case_comparison.hpp"

namespace paceline {

enum class ChangeKind : std::uint8_t { slower, faster, wrong, broken, fixed };

constexpr auto enum_names(ChangeKind /*tag*/) {
  return std::array{"slower", "faster", "wrong", "broken", "fixed"};
}

struct BisectChange {
  std::string before;
  std::string after;
  ChangeKind what = ChangeKind::slower;
  Strings untested;                       // versions in between; the change may be in any of them
  std::optional<std::string> commits_url; // to IREE's commits between the two
  std::string case_id;                    // of the case that compares the two
};

enum class Mark : std::uint8_t { good, bad, skipped };

constexpr auto enum_names(Mark /*tag*/) {
  return std::array{"good", "bad", "skipped"};
}

// What was found of one version.
struct BisectStep {
  std::string version;
  Mark mark = Mark::good;
  std::string reason; // its failure, or why it was skipped
  std::optional<std::string> against;
  std::optional<Comparison> comparison; // with that version
  std::optional<ChangeKind> fault;      // `wrong` or `broken`
  bool only_differs = false;            // `wrong` only because the outputs differ from another version's
};

struct Bisection {
  bool scan = false;
  std::vector<BisectChange> changes;
  std::vector<BisectStep> steps; // oldest first
};

} // namespace paceline
