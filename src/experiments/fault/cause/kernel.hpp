#pragma once

// Which of a model's kernels a located fault is in.

#include "experiments/fault/inquest.hpp"
#include "mlir/kernels.hpp"

namespace paceline {

// The dispatches of the whole model on the bad side. The compile may fail before any are formed.
Result<std::vector<ir::Dispatch>> dispatches_of_model(const Inquest& inquest);

// Fills in the fault's kernels, and its phase if the code that was made for a kernel is to blame.
void name_kernels(const Inquest& inquest, const ir::Piece& piece);

} // namespace paceline
