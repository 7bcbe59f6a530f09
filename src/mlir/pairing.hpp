#pragma once

#include "mlir/graph.hpp"

namespace paceline::ir {

// For each of our nodes, the operation that stands for it in another version of the function, if there is
// one. Fails if that holds for less than half of our operations.
Result<std::vector<std::optional<NodeId>>> places_in(const Graph& theirs, const Graph& ours);

} // namespace paceline::ir
