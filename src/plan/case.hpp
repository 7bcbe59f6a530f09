#pragma once

#include "device/transport.hpp"
#include "mlir/scan/traits.hpp"
#include "plan/metric.hpp"
#include "plan/model.hpp"
#include "plan/stage.hpp"

#include <memory>

namespace paceline {

enum class TraceLevel : std::uint8_t { off, kernels, full };

constexpr auto enum_names(TraceLevel /*tag*/) {
  return std::array{"off", "kernels", "full"};
}

// Where a case runs if its own device is not there.
struct Fallback {
  std::string target; // empty for the same one
  std::string device;
};

struct DeviceSpec {
  std::string name = "local";
  std::string driver = "local-task"; // an IREE device URI
  Transport transport;
  Strings targets;               // what it can run; empty for all
  std::string runtime;           // a toolchain for this device alone
  std::string traced_runtime;    // the folder of a build with tracing, if that runtime has none beside it
  std::string kernel_zone;       // a glob for the trace zone that its driver puts around a kernel
  bool allows_broadcast = false; // Tracy may run without a private network
  Flags flags;
  Duration warmup{};  // of each timed process, if it needs more than the usual
  std::string arch;   // as `uname -m` prints it, for an emulator; empty to ask the machine
  std::string expect; // a glob for the real device's name
  Strings before;     // a command that runs on the device's machine before its first use
  Strings after;      // a command that runs after its last use, even after a failure
  std::optional<Fallback> fallback;
};

struct Limit {
  Metric metric = Metric::latency;
  double bound = 0;
  bool from_history = false; // if so, a case that exceeds the limit is measured again
};

struct ExpectedFailure {
  std::optional<Stage> stage; // nothing for any stage
  std::string reason;
};

// The same model built another way, whose outputs count as right.
struct ReferenceBuild {
  FlagList flags;
  DeviceSpec device;
  std::string module; // set only in a bundle, where it is compiled already
};

// What a bundle must remember of a case, since it no longer has the source.
struct PackedFacts {
  Effects effects;
  std::string call_driver; // a module, if there are effects or a sequence of calls
  bool inputs_are_made_up = false;
  bool takes_any_integers = false;
};

// One model, target and device, with the suite's names resolved and the flags merged.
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

  std::optional<PackedFacts> packed; // only in a bundle

  std::string id() const;
};

// The number of statistically tested limits, for the Bonferroni correction. At least 1.
std::size_t count_gates(const std::vector<Case>& cases);

// Whether a case's id matches one of the globs, or there are none.
bool passes_filters(const Strings& globs, std::string_view id);

// "local-task" for "local-task://0".
std::string_view driver_name(const DeviceSpec& device);
// Whether threads on the CPU share the work.
bool has_workers(const DeviceSpec& device);
bool is_cpu(const DeviceSpec& device);
// Whether code that is compiled for this host's CPU may not run there.
bool has_foreign_cpu(const DeviceSpec& device);

} // namespace paceline
