#pragma once

#include "stages/execute/outputs.hpp"

// Checks a case against a reference that can be run, and so can be compared on more than the timed call.

namespace paceline {

// A base, a reference target or a reference runtime.
struct Witness {
  OutputRule rule;
  Effects effects;
  bool takes_any_integers = true; // matters only if its source is not that of the case

  // Fails for a probe that the witness cannot run. The probe carries the case's call driver, not the
  // witness's.
  std::function<Result<Outputs>(const Probe& probe, const std::vector<bool>& wanted)> outputs_for;
};

// Makes `probe` in place of the call `what`, with the toolchain of `run`.
Result<Outputs> run_probe(CaseRun& run, const ModuleCall& what, const Probe& probe,
                          const std::vector<bool>& wanted);

// Compares the outputs of the timed call. If its inputs were made up, also tries more revealing ones. If
// either side has side effects, also compares the arguments and a second call.
Result<> cross_check(CaseRun& run, const Outputs& actual, const Outputs& expected, const Witness& witness);

} // namespace paceline
