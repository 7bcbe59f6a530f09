#pragma once

#include "diagnose/diagnose.hpp"

namespace paceline {

// Tells a device that is not there (`unsupported`) from one that is there and does not start (`unavailable`).
// Only the first may be replaced by a fallback. Nothing if a runtime tool failed in another way.
std::optional<Marker> why_device_did_not_start(const ProcessResult& process);

} // namespace paceline
