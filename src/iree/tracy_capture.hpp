#pragma once

// Running a program that is built with Tracy, beside the tool that records it.

#include "device/device.hpp"

namespace paceline {

struct TracyCapture {
  std::string tool;                // iree-tracy-capture, on the device
  std::string file;                // where it writes, on the device
  Duration startup{};              // of the program without Tracy
  std::uint64_t process_bytes = 0; // its memory
  std::optional<int> open_port;    // only where the system forbids a network namespace
};

// The capture tool keeps the whole trace in memory, so this caps its size. The program's own memory comes on
// top.
inline constexpr std::uint64_t k_capture_memory_limit = 8'000'000'000;

// Turns a job that runs the traced program into one that also records it.
Job with_tracy_capture(Job job, const TracyCapture& capture);

// Whether the traced program was stopped at its deadline.
bool traced_program_timed_out(const ProcessResult& process);

// Says why recording failed, if it was the recording that failed and not the program.
std::optional<Error> capture_failure(const ProcessResult& process);

} // namespace paceline
