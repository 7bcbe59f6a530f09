#pragma once

#include "trace/overhead.hpp"

namespace paceline {

enum class CaptureFormat : std::uint8_t { ireeprof, tracy, console };

constexpr auto enum_names(CaptureFormat /*tag*/) {
  return std::array{"ireeprof", "tracy", "console"};
}

// For work that precedes the first call of the model.
inline constexpr std::uint32_t k_no_iteration = ~std::uint32_t{0};

struct Kernel {
  std::string name;
  // False where dispatches cannot be told apart. Each Dispatch then holds a whole iteration's busy time.
  bool counted = true;
};

// One execution of a kernel, over all of its workgroups.
struct Dispatch {
  std::uint32_t kernel = 0;    // an index into Capture::kernels
  std::uint32_t iteration = 0; // an index into Capture::iterations
  Duration start{};
  Duration span{}; // from the first workgroup's start to the last one's end
  Duration busy{}; // summed over the threads that worked on it
};

// Time spent in the runtime during one call of the model. It may overlap with kernels.
struct OverheadSpan {
  Overhead what = Overhead::other;
  std::uint32_t iteration = 0;
  Duration start{};
  Duration span{};
};

// One call of the model.
struct Iteration {
  Duration start{};
  Duration span{};
};

struct ZoneEvent {
  Duration start{};
  Duration span{};
  std::uint32_t thread = 0; // an index into Capture::threads
};

// All the zones of one name.
struct Zone {
  std::string name;
  std::uint64_t count = 0;
  Duration total{};
  Duration self{};               // without the zones directly inside
  std::vector<ZoneEvent> events; // only for zones that match ReadOptions::zones
};

struct MemoryPool {
  std::string name;
  std::uint64_t allocations = 0;
  std::uint64_t frees = 0;
  std::uint64_t allocated_bytes = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t live_bytes = 0; // at the end
};

// What a profile or a trace says, whatever its format.
struct Capture {
  CaptureFormat format = CaptureFormat::ireeprof;
  std::string version; // of the file format, if it has one
  std::vector<Kernel> kernels;
  std::vector<Dispatch> dispatches;
  std::vector<OverheadSpan> overhead;
  std::vector<Iteration> iterations;
  std::vector<Zone> zones;
  Strings threads;
  std::vector<MemoryPool> pools;
  std::uint64_t lost_events = 0;       // dropped before they were written
  std::uint64_t unfinished_events = 0; // begun, and without a valid end
  bool lacks_kernels = false;          // whether some of the unfinished events are kernels
  std::string damage;                  // why reading stopped early; empty if the file is whole

  // A console log has durations only. Its start times are made up, by laying zones end to end.
  bool has_clock() const { return format != CaptureFormat::console; }
};

struct ReadOptions {
  Strings zones;           // globs for the zones whose every event is kept
  std::string kernel_zone; // a glob for zones that are kernels, in place of those that IREE's drivers mark
  std::uint32_t skipped_iterations = 0; // left out of the zone totals; dispatches are never skipped
};

} // namespace paceline
