#pragma once

#include "diagnose/diagnose.hpp"

#include <span>

namespace paceline {

// A piece of a tool's output that gives away the cause of a failure.
struct Marker {
  std::string_view text;
  ErrorKind kind = ErrorKind::error;
  std::string_view advice; // what it means or what to do, where the tool's own words do not say
};

// Faults of the machine. They come dressed as crashes and link errors, so they are tried first.
std::span<const Marker> machine_markers();

// In the order in which they must be tried.
std::span<const Marker> markers_of(ToolFamily family);

} // namespace paceline
