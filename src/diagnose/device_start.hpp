#pragma once

#include "diagnose/diagnose.hpp"

namespace paceline {

// Distinguishes a missing device (`unsupported`) from one that fails to start (`unavailable`). Only a missing
// device may be replaced by a fallback. Nothing if the tool failed for another reason.
std::optional<Marker> why_device_did_not_start(const ProcessResult& process);

} // namespace paceline
