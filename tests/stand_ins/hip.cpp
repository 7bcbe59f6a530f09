// libamdhip64.so, on the GPUs of gpu.hpp. A function leaves out the last parameters where it has no use for
// them.

#include "gpu.hpp"

#include <array>

using namespace gpu;

namespace {

// hipDeviceProp_t, up to the one member that matters.
struct Properties {
  std::array<char, 396> before;
  std::array<char, 256> architecture;
};

const char* name_of(Status status) {
  switch (status) {
  case k_out_of_memory:
    return "hipErrorOutOfMemory";
  case k_no_device:
    return "hipErrorNoDevice";
  case k_no_binary:
    return "hipErrorNoBinaryForGpu";
  case k_not_ready:
    return "hipErrorNotReady";
  default:
    return "hipErrorUnknown";
  }
}

void*& current_context() {
  thread_local void* context = nullptr;
  return context;
}

} // namespace

// clang-format off
extern "C" {

const char* hipGetErrorName(Status status) { return name_of(status); }
const char* hipGetErrorString() { return "an error of the stand-in"; }

Status hipInit() { return start_driver(); }
Status hipGetDeviceCount(int* count) { return count_devices(count); }
Status hipDeviceGet(int* device, int index) { return give(device, index); }
Status hipDeviceGetName(char* name, int size, int device) { return describe(device, "AMD Instinct MI300X", "AMD Radeon RX 7900 XTX", name, size); }
Status hipDeviceGetUuid(char* uuid, int device) { return uuid_of(device, uuid); }
Status hipGetDeviceProperties(Properties* properties, int device) {
  *properties = {};
  return describe(device, "gfx942:sramecc+:xnack-", "gfx1100", properties->architecture.data(), 256);
}
Status hipDeviceGetAttribute(int* value, int attribute) {
  constexpr int k_is_integrated = 16;
  return give(value, attribute == k_is_integrated ? 0 : 232448); // enough of everything else
}
Status hipDeviceCanAccessPeer(int* can) { return give(can, 1); }
Status hipDevicePrimaryCtxRetain(void** context, int device) { return open(device, context); }
Status hipCtxGetCurrent(void** context) { return give(context, current_context()); }
Status hipCtxSetCurrent(void* context) { return give(&current_context(), context); }
Status hipCtxPushCurrent(void* context) { return hipCtxSetCurrent(context); }
Status hipCtxPopCurrent(void** context) { return context != nullptr ? hipCtxGetCurrent(context) : k_success; }
Status hipStreamCreateWithFlags(void** stream) { return make_handle(stream); }
Status hipStreamSynchronize() { return drain(); }

Status hipMemPoolCreate(void** pool) { return make_handle(pool); }
Status hipMemPoolGetAttribute(void* /*pool*/, int /*attribute*/, std::uint64_t* value) { return give(value, std::uint64_t{0}); }
Status hipMalloc(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status hipMallocAsync(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status hipMallocManaged(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status hipMallocFromPoolAsync(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status hipHostMalloc(void** memory, std::size_t bytes) { return allocate(memory, bytes); }
Status hipHostGetDevicePointer(void** on_device, void* on_host) { return give(on_device, on_host); }
Status hipFree(void* memory) { return release(memory); }
Status hipFreeAsync(void* memory) { return release(memory); }
Status hipHostFree(void* memory) { return release(memory); }
Status hipMemcpyAsync(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
Status hipMemcpyHtoDAsync(void* to, const void* from, std::size_t bytes) { return upload(to, from, bytes); }
Status hipMemcpy(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes); return drain(); }
Status hipMemsetD8Async(void* memory, std::uint8_t pattern, std::size_t count) { return fill(memory, pattern, 1, count); }
Status hipMemsetD16Async(void* memory, std::uint16_t pattern, std::size_t count) { return fill(memory, pattern, 2, count); }
Status hipMemsetD32Async(void* memory, std::uint32_t pattern, std::size_t count) { return fill(memory, pattern, 4, count); }
Status hipMemsetAsync(void* memory, std::uint32_t byte, std::size_t count) { return fill(memory, byte, 1, count); }
Status hipMemset(void* memory, std::uint32_t byte, std::size_t count) { fill(memory, byte, 1, count); return drain(); }

Status hipModuleLoadData(void** module) { return load_module(module); }
Status hipModuleLoadDataEx(void** module) { return load_module(module); }
Status hipModuleGetGlobal() { return k_not_found; }
Status hipModuleGetFunction(Kernel** kernel, void* /*module*/, const char* name) { return find_kernel(kernel, name); }
Status hipFuncGetAttribute(int* value) { return give(value, 1024); }
Status hipModuleLaunchKernel(const Kernel* kernel) { return launch(kernel); }
Status hipLaunchHostFunc(void* /*stream*/, void (*function)(void*), void* data) { return enqueue([=] { function(data); }); }

Status hipEventCreate(Event** event) { return make_event(event); }
Status hipEventCreateWithFlags(Event** event) { return make_event(event); }
Status hipEventRecord(Event* event) { return record(event); }
Status hipEventQuery(const Event* event) { return query(event); }
Status hipEventSynchronize(const Event* event) { return await(event); }
Status hipEventElapsedTime(float* result, const Event* start, const Event* end) { return milliseconds_between(result, start, end); }

// IREE insists that these exist.
Status hipDeviceEnablePeerAccess() { return k_success; }
Status hipDevicePrimaryCtxRelease() { return k_success; }
Status hipDrvGraphAddMemcpyNode() { return k_success; }
Status hipEventDestroy() { return k_success; }
Status hipFuncSetAttribute() { return k_success; }
Status hipGetLastError() { return k_success; }
Status hipGraphAddEmptyNode() { return k_success; }
Status hipGraphAddEventRecordNode() { return k_success; }
Status hipGraphAddKernelNode() { return k_success; }
Status hipGraphAddMemsetNode() { return k_success; }
Status hipGraphCreate() { return k_success; }
Status hipGraphDestroy() { return k_success; }
Status hipGraphExecDestroy() { return k_success; }
Status hipGraphInstantiate() { return k_success; }
Status hipGraphLaunch() { return k_success; }
Status hipHostRegister() { return k_success; }
Status hipHostUnregister() { return k_success; }
Status hipLaunchKernel() { return k_success; }
Status hipMemPoolDestroy() { return k_success; }
Status hipMemPoolSetAttribute() { return k_success; }
Status hipMemPoolTrimTo() { return k_success; }
Status hipMemPrefetchAsync() { return k_success; }
Status hipModuleUnload() { return k_success; }
Status hipSetDevice() { return k_success; }
Status hipStreamDestroy() { return k_success; }
Status hipStreamWaitEvent() { return k_success; }

} // extern "C"
// clang-format on
