#pragma once

// From a symptom to the piece of the model that shows it. An error says why there is none.

#include "experiments/fault/inquest.hpp"

namespace paceline {

struct Located {
  FaultStatus status = FaultStatus::located;
  std::optional<ir::Piece> piece; // for rounding, where most of it arises, if that is one place
};

// These need the good side's values, if there are any, to be in the bad specimen already.
Result<Located> locate_wrong_values(Inquest& inquest, const Complaint& complaint);
Result<Located> locate_nan(Inquest& inquest);

// Locates the failure of a compile or a run. `line` is the source line that the tool's error names.
Result<Located> locate_failure(Inquest& inquest, std::optional<std::uint64_t> line);

} // namespace paceline
