#pragma once

#include "experiments/fault/inquest.hpp"

namespace paceline {

// The piece in MLIR's custom syntax, not the generic form. It is made even after the deadline or an
// interrupt.
Result<Excerpt> readable_excerpt(const Inquest& inquest, const ir::Piece& piece);

// Writes the folder `reduced` into the case's repro folder, and names it in the fault. A slow kernel has a
// `base` to be timed against.
Result<> write_reproducer(const Inquest& inquest, const Excerpt& reproducer, const std::string& repro_folder,
                          const Recipe* base = nullptr);

} // namespace paceline
