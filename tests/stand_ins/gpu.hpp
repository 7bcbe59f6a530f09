#pragma once

// A host with two GPUs, as far as IREE's CUDA and HIP drivers can tell. Its memory is the host's, one thread
// works off one queue, and a kernel only takes time. IT COMPUTES NOTHING: every result is zero.
//
// Tests set these variables. An error is given by its number, which CUDA and HIP share.
//   GPU_COUNT         how many GPUs there are (2)
//   GPU_INIT_ERROR    what starting the driver returns
//   GPU_OPEN_ERROR    what opening a GPU returns
//   GPU_LOAD_ERROR    what loading a module returns
//   GPU_LOAD_MS       how long that takes
//   GPU_MATMUL_US     how long a kernel with "matmul" in its name takes (300); others take 100
//   GPU_MEMORY_FAULT  if 1, the first kernel ends the process as ROCm does after a bad access
//   GPU_EXCLUSIVE     a lock file, with which a GPU serves one process at a time
//   GPU_LOG           a file that gets the number of each GPU that is opened

#include <cstddef>
#include <cstdint>
#include <functional>

namespace gpu {

using Status = int;

inline constexpr Status k_success = 0;
inline constexpr Status k_out_of_memory = 2;
inline constexpr Status k_busy = 46;
inline constexpr Status k_no_device = 100;
inline constexpr Status k_no_binary = 209;
inline constexpr Status k_unsupported_ptx = 222;
inline constexpr Status k_not_found = 500;
inline constexpr Status k_not_ready = 600;
inline constexpr Status k_driver_mismatch = 803;

template <typename T>
Status give(T* result, T value) {
  *result = value;
  return k_success;
}

Status start_driver();
Status count_devices(int* count);
Status describe(int device, const char* first_name, const char* second_name, char* name, int size);
Status uuid_of(int device, char* uuid);
Status open(int device, void** context);
// For a stream or a pool, which need only be there.
Status make_handle(void** handle);

Status allocate(void** memory, std::size_t bytes);
// These wait their turn in the queue, and so do kernels and events.
Status release(void* memory);
Status copy(void* to, const void* from, std::size_t bytes);
Status upload(void* to, const void* from, std::size_t bytes); // `from` may change at once
Status fill(void* memory, std::uint32_t pattern, std::size_t pattern_bytes, std::size_t count);
Status enqueue(std::function<void()> work);
Status drain();

struct Kernel;
Status load_module(void** module);
Status find_kernel(Kernel** kernel, const char* name);
Status launch(const Kernel* kernel);

struct Event;
Status make_event(Event** event);
Status record(Event* event);
Status query(const Event* event);
Status await(const Event* event);
Status milliseconds_between(float* result, const Event* start, const Event* end);

} // namespace gpu
