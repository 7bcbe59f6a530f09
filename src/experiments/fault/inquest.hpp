#pragma once

// What the steps of one search for a fault share.

#include "experiments/fault/specimen.hpp"
#include "record/fault.hpp"

namespace paceline {

// A correct operation is off by less than this many epsilons, or this many times the error of its inputs.
inline constexpr double k_beyond_rounding = 32;

// The wrong outputs of the case itself.
struct Complaint {
  ModuleCall call;
  bool is_first_call = true; // false for a call through a call driver
  std::vector<Value> expected;
  Returned actual;
  std::vector<Deviation> deviations; // zero for an output within the case's tolerance

  // The output that is furthest off.
  std::size_t worst() const;
  double error() const { return deviations[worst()].relative(); }
};

struct GoodSide {
  std::string title;
  std::optional<Specimen> twin;                  // unless it is a framework's runtime, or the expected values
  std::vector<std::optional<ir::NodeId>> places; // of the bad side's nodes in the twin
  bool has_other_source = false;
  bool is_hearsay = false; // its values are only the expected ones; no build produced them
};

struct Inquest {
  CaseRun& run;
  Workbench& bench;
  Symptom symptom;
  Specimen bad;
  std::optional<Complaint> complaint;
  std::optional<GoodSide> good;
  std::map<ir::NodeId, double> noise; // the relative error that rounding alone has left in a value
  double slack = k_beyond_rounding;
  Fault& fault;

  // The piece as an excerpt, with the error limits within which its results count as right.
  Result<Excerpt> excerpt_of(const ir::Piece& piece) const;
  // The tester tries pieces on the bad side.
  PieceTester tester() const;
  void report(std::string_view step) const;
};

} // namespace paceline
