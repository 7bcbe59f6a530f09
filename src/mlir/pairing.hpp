#pragma once

#include "mlir/graph.hpp"

namespace paceline::ir {

// Maps each node of `ours` to the matching operation, if any, in `theirs`, another version of the function.
// Fails if fewer than half of our operations have a match.
Result<std::vector<std::optional<NodeId>>> places_in(const Graph& theirs, const Graph& ours);

} // namespace paceline::ir
