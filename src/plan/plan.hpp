#pragma once

#include "device/device.hpp"
#include "iree/flags/flags.hpp"
#include "tensor/compare.hpp"
#include "tensor/value.hpp"

#include <memory>

namespace paceline {

enum class Stage : std::uint8_t { fetch, import, compile, run, verify, measure, limit };

constexpr auto enum_names(Stage /*tag*/) {
  return std::array{"fetch", "import", "compile", "run", "verify", "measure", "limit"};
}

enum class Metric : std::uint8_t {
  latency,
  kernel_time,
  compile_time,
  compile_memory,
  module_size,
  dispatch_count
};

constexpr auto enum_names(Metric /*tag*/) {
  return std::array{"latency",        "kernel_time", "compile_time",
                    "compile_memory", "module_size", "dispatch_count"};
}

inline constexpr std::array k_metrics{Metric::latency,        Metric::kernel_time, Metric::compile_time,
                                      Metric::compile_memory, Metric::module_size, Metric::dispatch_count};

// A metric's values are nanoseconds, bytes or a count.
enum class Quantity : std::uint8_t { time, bytes, count };

constexpr auto enum_names(Quantity /*tag*/) {
  return std::array{"ns", "bytes", "count"};
}

Quantity quantity_of(Metric metric);
// Size and dispatch count are the same every time, and need no samples.
bool is_exact(Metric metric);
std::string format_metric(Metric metric, double value);

enum class TraceLevel : std::uint8_t { off, kernels, full };

constexpr auto enum_names(TraceLevel /*tag*/) {
  return std::array{"off", "kernels", "full"};
}

// Wherever a plan names a file, it holds a location: an absolute path or a URL.
// In a generated model it may also start with k_generated_folder.
inline constexpr std::string_view k_generated_folder = "{dir}";
bool is_url(std::string_view location);
// The file's name, without a URL's query.
fs::path file_name_of(std::string_view location);
std::string resolve_location(std::string_view location, const fs::path& base);

struct Parameters {
  std::string scope; // may be empty
  std::string location;

  bool operator==(const Parameters&) const = default;
};

// Where the right outputs come from, when they are not given.
struct Reference {
  std::string target;
  bool onnxruntime = false;

  bool is_set() const { return onnxruntime || !target.empty(); }
};

// A command that makes a model's source.
struct Generator {
  Strings command; // "{out}" is the file to write, and "{dir}" its folder
  fs::path folder; // where it runs
  Strings depends;
  Strings packages; // from PyPI
};

struct Model {
  std::string name;
  std::string place; // "FILE:LINE" in a suite; empty for a model named on the command line
  std::string source;
  std::string sha256; // of the source; empty if it is not pinned
  std::optional<Generator> generator;
  std::string function;      // empty for the only one
  std::vector<Value> inputs; // empty to make them from the signature
  std::vector<Parameters> parameters;
  Strings modules;
  std::vector<Value> expected;
  Reference reference;
  Tolerance tolerance;
  Flags flags;
};

// Where a case runs if its own device is not there.
struct Fallback {
  std::string target; // empty for the same one
  std::string device;
};

struct DeviceSpec {
  std::string name = "local";
  std::string driver = "local-task"; // an IREE device URI
  Transport transport;
  Strings targets;            // what it can run; empty for all
  std::string runtime;        // a toolchain for this device alone
  std::string traced_runtime; // the folder of a build with tracing, if that runtime has none beside it
  std::string kernel_zone;    // a glob for the trace zone that its driver puts around a kernel
  Flags flags;
  std::string arch;   // as `uname -m` says it, for an emulator; empty to ask the machine
  std::string expect; // a glob for the real device's name
  Strings before;     // a command for the device's machine, before its first use
  Strings after;      // and one after its last, whatever happened
  std::optional<Fallback> fallback;
};

struct Limit {
  Metric metric = Metric::latency;
  double bound = 0;
  bool from_history =
    false; // so it is only as good as one run resembles the next, and a suspect is measured again
};

struct ExpectedFailure {
  std::optional<Stage> stage; // nothing for any stage
  std::string reason;
};

// The same model built another way, whose outputs count as right.
struct ReferenceBuild {
  Strings flags;
  DeviceSpec device;
  std::string module; // set only in a bundle, where it is compiled already
};

// Everything about one case, with nothing left to look up.
struct Case {
  Model model;
  std::string target;
  DeviceSpec device;
  Flags flags; // those of the target, the model, the device and the command line, merged
  std::optional<ReferenceBuild> reference_build;
  std::vector<Limit> limits;
  std::optional<ExpectedFailure> xfail;
  std::optional<std::string> skip;
  Strings presets;
  TraceLevel trace = TraceLevel::kernels;
  std::shared_ptr<const Case> fallback;
  std::string own_id; // for a case that is not a model, a target and a device

  std::string id() const;
};

// Whether a case's id matches one of the globs, or there are none.
bool passes_filters(const Strings& globs, std::string_view id);

bool is_compiled(const Model& model);
bool is_onnx(const Model& model);

// Visits every location that a model names, with a word for its role, until `visit` fails.
Result<>
for_each_location(Model& model,
                  const std::function<Result<>(std::string_view role, std::string& location)>& visit);

// "local-task" for "local-task://0".
std::string_view driver_name(const DeviceSpec& device);
bool is_cpu(const DeviceSpec& device);

// How to name a model's setting in advice: as a suite key, or as an option.
std::string setting_name(const Model& model, std::string_view key, std::string_view option);

} // namespace paceline
