#pragma once

#include "stages/execute/outputs.hpp"

// Checking a case against something that can be run, and so can be asked about more than the timed call.

namespace paceline {

// A base, a reference target or a reference runtime.
struct Witness {
  OutputRule rule;
  Effects effects;
  bool takes_any_integers = true; // matters only if its source is not that of the case

  // It fails for a probe that it cannot make. The probe's driver is that of the case.
  std::function<Result<Outputs>(const Probe& probe, const std::vector<bool>& wanted)> outputs_for;
};

// Makes `probe` in place of the call `what`, with the toolchain of `run`.
Result<Outputs> run_probe(CaseRun& run, const ModuleCall& what, const Probe& probe,
                          const std::vector<bool>& wanted);

// Compares the outputs of the timed call. It goes on to more telling inputs if those were made up, and to the
// arguments and a second call if either side has effects.
Result<> cross_check(CaseRun& run, const Outputs& actual, const Outputs& expected, const Witness& witness);

} // namespace paceline
