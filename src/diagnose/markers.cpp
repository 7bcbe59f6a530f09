#include "diagnose/markers.hpp"

namespace paceline {
namespace {

using enum ErrorKind;

constexpr std::string_view k_free_space =
  "the disk is full; free some space, with `paceline cache prune` for one";
constexpr std::string_view k_linker_bus_error =
  "the linker got SIGBUS, most likely because the disk of TMPDIR is full";
constexpr std::string_view k_other_release = "the module and the runtime come from different IREE releases; "
                                             "use the compiler and the runtime of one release";
constexpr std::string_view k_other_bytecode =
  "this MLIR bytecode is damaged, or was written by another IREE release; bytecode does not travel between "
  "releases, so turn it into text with the writer's `iree-opt model.mlirbc -o model.mlir`";
constexpr std::string_view k_not_mlir = "the source is not valid MLIR";
constexpr std::string_view k_give_parameters =
  "give the model its parameter file and scope, as in model=weights.irpa";

constexpr std::string_view k_name_amd_gpu = "name the architecture that rocminfo shows, as in "
                                            "--iree-rocm-target=gfx942; it is detected only if the case "
                                            "runs on GPUs of one kind";
constexpr std::string_view k_lacks_feature = "the device lacks a feature that the target assumes";
constexpr std::string_view k_cannot_open_device = "the device could not be opened; check its URI and flags";

constexpr auto k_machine = std::to_array<Marker>({
  {"No space left on device", disk, k_free_space},
  {"possibly out of disk space", disk, k_free_space},
  {"Disk quota exceeded", disk, k_free_space},
  // The linker maps its output, so a full disk raises SIGBUS. The exit code for that depends on the shell.
  {"escaped command line returned exit code 34560:", disk, k_linker_bus_error},
  {"escaped command line returned exit code 135:", disk, k_linker_bus_error},
  {"escaped command line returned exit code 7:", disk, k_linker_bus_error},
  {"failed to generate temporary file", disk, "TMPDIR is missing or cannot be written"},
  {"LLVM ERROR: out of memory", out_of_memory, ""},
  {"std::bad_alloc", out_of_memory, ""},
  {"what():  Resource temporarily unavailable", out_of_memory, "a thread could not be started"},
  {"failed to map segment from shared object", out_of_memory, ""},
  {"libc allocator failed the request", out_of_memory, ""},
  {"VK_ERROR_OUT_OF_", out_of_memory, ""},
  {"CUDA_ERROR_OUT_OF_MEMORY", out_of_memory, ""},
  {"hipErrorOutOfMemory", out_of_memory, ""},
  {"error while loading shared libraries", unavailable, "the installation is incomplete"},
});

constexpr auto k_compiler = std::to_array<Marker>({
  {"Unknown command line argument '--iree-opt-level", bad_input,
   "--iree-opt-level, which the targets O0 to O3 use, came with IREE 3.3"},
  {"Unknown command line argument", bad_input, "correct the flag, or use a release that has it"},
  {"iree-compile: for the --", bad_input, ""},
  {"iree-compile: Too many positional arguments", bad_input, "write each flag as --name=value"},
  {"unregistered device alias", bad_input, ""},
  {"Unknown CPU for target architecture", bad_input, "correct --iree-llvmcpu-target-cpu"},
  {"error: missing GPU target", bad_input,
   "this compiler does not know the GPU's architecture; for an H100 or a later NVIDIA GPU, use "
   "--iree-cuda-target=sm_80"},
  {"HIP target not set", bad_input, k_name_amd_gpu},
  {"ROCM target not set", bad_input, k_name_amd_gpu},
  {"Unknown HIP target", bad_input, k_name_amd_gpu},
  {"Unknown ROCM target", bad_input, k_name_amd_gpu},
  {"Unknown Vulkan target", bad_input, "correct --iree-vulkan-target, or leave it out"},
  {"no HAL devices defined in the module", bad_input, ""},
  {"cannot open input file", bad_input, ""},
  {"cannot open output file", bad_input, ""},
  {"version https://git-lfs", bad_input,
   "the source is a Git LFS pointer, not the model; run `git lfs pull`"},
  {"outer module does not contain a vm.module op", bad_input, "the source is empty"},
  {"at the end of the bytecode", bad_input, k_other_bytecode},
  {"dialect version than supported", bad_input, k_other_bytecode},
  {"error: expected mlir::", bad_input, k_other_bytecode},
  {"in bytecode version", bad_input, k_other_bytecode},
  {"error: invalid SSA name", bad_input, k_not_mlir},
  {"error: custom op '", bad_input, k_not_mlir},
  {"error: use of undeclared SSA value", bad_input, k_not_mlir},
  {"error: redefinition of SSA value", bad_input, k_not_mlir},
  {"error: unexpected character", bad_input, k_not_mlir},
  {"error: expected '", bad_input, k_not_mlir},
  {"error: expected operation name", bad_input, k_not_mlir},
  {"error: expected non-function type", bad_input, k_not_mlir},
  {"error: expected SSA ", bad_input, k_not_mlir},
  {"error: expected attribute value", bad_input, k_not_mlir},
  {"error: unbalanced '", bad_input, k_not_mlir},
});

constexpr auto k_runtime = std::to_array<Marker>({
  {"bytecode version mismatch", incompatible, k_other_release},
  {"required module features", incompatible, k_other_release},
  {"' version mismatch; have", incompatible, k_other_release},
  {"signature mismatch between module and source", incompatible, k_other_release},
  {"executable does not support this version of the runtime", incompatible, k_other_release},
  {"not found or unavailable: #hal.device.", incompatible,
   "the module was compiled for another device or architecture; one for two devices needs both, as in "
   "--device local-task,local-task"},
  {"dispatch wrappers take --batch_size", bad_input,
   "give a dispatch benchmark no input, but --benchmark-flag=--batch_size=N"},
  {"; cpu_ids[", bad_input, ""},
  {"; creating driver for device", unavailable, k_cannot_open_device},
  {"; creating device '", unavailable, k_cannot_open_device},
  {"CUDA_ERROR_UNSUPPORTED_PTX_VERSION", unavailable,
   "the GPU's driver is too old for this compiler; update it"},
  {"CUDA_ERROR_ECC_UNCORRECTABLE", unavailable, "the GPU's memory is faulty"},
  {"Memory access fault by GPU", crash, "if an input holds indices, check that they are in range"},
  {"native function hal.executable.create", incompatible, k_lacks_feature},
  {"mismatched target chip?", incompatible, k_lacks_feature},
  {"` with mode 5; outputting results", disk,
   "the tool cannot write there; a container must mount {dir} writable"},
  {"FLAGS ERROR", bad_input, ""},
  {"loading bytecode module at", bad_input, "the file is not a whole IREE module; compile or copy it again"},
  {"no provider registered that handles scopes", bad_input, k_give_parameters},
  {"native function io_parameters.", bad_input, "the parameter file does not belong to this model"},
  {"failed to open file", bad_input, ""},
  {"/io/formats/", bad_input, "the parameter file is damaged or of another format"},
  {"; parsing input `", bad_input, ""},
  {"; parsing function inputs", bad_input, ""},
  {"input list and function mismatch", bad_input, "give one input for each argument"},
  {"INVALID_ARGUMENT; input", bad_input, "give the input the type that the function declares"},
  {"INVALID_ARGUMENT; tensor element type mismatch", bad_input,
   "give each input the type that the function declares"},
  {"exported by module", bad_input, ""},
  {"Failed to match any benchmarks", bad_input, "nothing was measured; name a function"},
});

} // namespace

std::span<const Marker> machine_markers() {
  return k_machine;
}

std::span<const Marker> markers_of(ToolFamily family) {
  switch (family) {
  case ToolFamily::compiler:
    return k_compiler;
  case ToolFamily::runtime:
    return k_runtime;

  case ToolFamily::other:
    break;
  }
  return {};
}

} // namespace paceline
