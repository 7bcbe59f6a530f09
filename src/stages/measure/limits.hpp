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

// Takes enough samples for a verdict to be possible, even if that exceeds the budget.
Result<std::vector<double>> take_samples(const StoppingRule& rule,
                                         const std::function<Result<Sample>()>& sample);

// `samples` are those of the limit's metric that have been taken already, if any.
Result<LimitResult> check_limit(const Limit& limit, std::vector<double> samples, const StoppingRule& rule,
                                Meter& meter, const ExclusiveLease& lease);

// An error that lists the exceeded limits, or nothing if there are none.
std::optional<Error> complaint_about(const std::vector<LimitResult>& limits);

} // namespace paceline
