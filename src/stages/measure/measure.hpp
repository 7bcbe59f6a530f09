#pragma once

#include "stages/measure/meter.hpp"

namespace paceline {

// When to stop sampling one metric.
struct StoppingRule {
  Duration budget{};
  std::optional<double> width; // go on until the interval is at most this wide, relative to the median
  std::optional<double> limit; // and until this is decided
  std::size_t gates = 1;       // the limits in the whole run
};

// The budget never cuts a series so short that it could say nothing.
Result<std::vector<double>> take_samples(const StoppingRule& rule,
                                         const std::function<Result<Sample>()>& sample);

// Measures latency, lists the kernels and decides the case's limits. The caller must have reserved the host.
Result<> measure(Env& env, CaseRun& trial, Meter& meter, std::size_t gates);

} // namespace paceline
