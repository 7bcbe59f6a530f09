#pragma once

#include "diagnose/diagnose.hpp"

#include <span>

namespace paceline {

// Faults of the machine, such as a full disk. They look like crashes or link errors, so they are tried first.
std::span<const Marker> machine_markers();

// In the order in which they must be tried.
std::span<const Marker> markers_of(ToolFamily family);

} // namespace paceline
