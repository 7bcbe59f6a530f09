#pragma once

#include "base/text.hpp"
#include "base/units.hpp"

namespace paceline {

// One execution of a kernel, over all of its workgroups.
struct Dispatch {
  std::uint32_t kernel = 0;    // an index into Capture::kernels
  std::uint32_t iteration = 0; // the call of the model that it belongs to, from 0
  Duration start{};
  Duration span{}; // from the first workgroup's start to the last one's end
  Duration busy{}; // summed over the threads that worked on it
};

// What a profile says about kernels, whatever its format.
struct Capture {
  Strings kernels;
  std::vector<Dispatch> dispatches;
  std::uint32_t iterations = 0;
  std::uint64_t lost_events = 0;       // dropped by the runtime before they were written
  std::uint64_t unfinished_events = 0; // begun, and without a valid end
  std::string damage;                  // why reading stopped early; empty if the file is whole
};

} // namespace paceline
