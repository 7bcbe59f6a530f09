#pragma once

// A model's operations as the framework that it came from knows them.

#include "experiments/fault/inquest.hpp"

namespace paceline {

// What the frontend's own runtime computes for each operation of the bad specimen.
Result<KnownValues> values_from_runtime(const Inquest& inquest);

// With the names that the user knows them by.
std::vector<FaultyOperation> describe_operations(const Inquest& inquest, const ir::Nodes& nodes);

} // namespace paceline
