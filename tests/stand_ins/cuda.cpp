// libcuda.so, on the GPUs of gpu.hpp. A function leaves out the last parameters where it has no use for them.

#include "gpu.hpp"

#include <dlfcn.h>

using namespace gpu;

namespace {

Status succeed() {
  return k_success;
}

const char* name_of(Status status) {
  switch (status) {
  case k_out_of_memory:
    return "CUDA_ERROR_OUT_OF_MEMORY";
  case k_busy:
    return "CUDA_ERROR_DEVICE_UNAVAILABLE";
  case k_no_device:
    return "CUDA_ERROR_NO_DEVICE";
  case k_no_binary:
    return "CUDA_ERROR_NO_BINARY_FOR_GPU";
  case k_unsupported_ptx:
    return "CUDA_ERROR_UNSUPPORTED_PTX_VERSION";
  case k_not_ready:
    return "CUDA_ERROR_NOT_READY";
  case k_driver_mismatch:
    return "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH";
  default:
    return "CUDA_ERROR_UNKNOWN";
  }
}

} // namespace

// clang-format off
extern "C" {

// IREE finds every other function through this one. Those that are not defined here succeed and do nothing.
Status cuGetProcAddress(const char* name, void** function) {
  Dl_info self{};
  ::dladdr(reinterpret_cast<void*>(succeed), &self);
  void* const found = ::dlsym(::dlopen(self.dli_fname, RTLD_NOW), name);
  return give(function, found != nullptr ? found : reinterpret_cast<void*>(succeed));
}

Status cuGetErrorName(Status status, const char** text) { return give(text, name_of(status)); }
Status cuGetErrorString(Status /*status*/, const char** text) { return give(text, +"an error of the stand-in"); }

Status cuInit() { return start_driver(); }
Status cuDriverGetVersion(int* version) { return give(version, 12080); }
Status cuDeviceGetCount(int* count) { return count_devices(count); }
Status cuDeviceGet(int* device, int index) { return give(device, index); }
Status cuDeviceGetName(char* name, int size, int device) { return describe(device, "NVIDIA H100 80GB HBM3", "NVIDIA L4", name, size); }
Status cuDeviceGetUuid(char* uuid, int device) { return uuid_of(device, uuid); }
Status cuDeviceGetAttribute(int* value, int attribute) {
  constexpr int k_is_integrated = 18;
  return give(value, attribute == k_is_integrated ? 0 : 232448); // enough of everything else
}
Status cuDevicePrimaryCtxRetain(void** context, int device) { return open(device, context); }
Status cuStreamCreate(void** stream) { return make_handle(stream); }
Status cuStreamSynchronize() { return drain(); }

Status cuMemPoolCreate(void** pool) { return make_handle(pool); }
Status cuMemPoolGetAttribute(void* /*pool*/, int /*attribute*/, std::uint64_t* value) { return give(value, std::uint64_t{0}); }
Status cuMemAlloc(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status cuMemAllocManaged(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status cuMemAllocFromPoolAsync(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status cuMemHostAlloc(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status cuMemHostGetDevicePointer(void** on_device, void* on_host) { return give(on_device, on_host); }
Status cuMemFree(void* memory) { return release(memory); }
Status cuMemFreeAsync(void* memory) { return release(memory); }
Status cuMemFreeHost(void* memory) { return release(memory); }
Status cuMemcpyAsync(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
Status cuMemcpyHtoDAsync(void* to, const void* from, std::size_t bytes) { return upload(to, from, bytes); }
Status cuMemsetD8Async(void* memory, std::uint8_t pattern, std::size_t count) { return fill(memory, pattern, 1, count); }
Status cuMemsetD16Async(void* memory, std::uint16_t pattern, std::size_t count) { return fill(memory, pattern, 2, count); }
Status cuMemsetD32Async(void* memory, std::uint32_t pattern, std::size_t count) { return fill(memory, pattern, 4, count); }

Status cuModuleLoadDataEx(void** module) { return load_module(module); }
Status cuModuleGetGlobal() { return k_not_found; }
Status cuModuleGetFunction(Kernel** kernel, void* /*module*/, const char* name) { return find_kernel(kernel, name); }
Status cuLaunchKernel(const Kernel* kernel) { return launch(kernel); }
Status cuLaunchHostFunc(void* /*stream*/, void (*function)(void*), void* data) { return enqueue([=] { function(data); }); }

Status cuEventCreate(Event** event) { return make_event(event); }
Status cuEventRecord(Event* event) { return record(event); }
Status cuEventQuery(const Event* event) { return query(event); }
Status cuEventSynchronize(const Event* event) { return await(event); }
Status cuEventElapsedTime(float* result, const Event* start, const Event* end) { return milliseconds_between(result, start, end); }

} // extern "C"
// clang-format on
