#pragma once

// What the stages make, and hand to the stages after them.

#include "iree/invocation.hpp"
#include "iree/vmfb.hpp"
#include "plan/case.hpp"
#include "record/findings.hpp"
#include "trace/call_profile.hpp"

#include <map>
#include <set>

namespace paceline {

// A model's files, once they are all on this host.
struct LocalModel {
  fs::path source;
  std::string sha256; // of the source
  std::vector<Value> inputs;
  std::vector<Value> expected;
  std::vector<Parameters> parameters;
  Strings modules;
  Sequence sequence;
  std::string python;
  std::string origin; // as in Setup
};

// All the locations of `model` must be local files already.
LocalModel local_model_of(const Model& model);

// What the compiler is given: MLIR, or else a module that needs no compiling.
struct ImportedSource {
  fs::path file;
  std::optional<Parameters> weights; // if the importer moved them out
  std::vector<Value> inputs;         // that its frontend found or made up, if any
  bool inputs_are_examples = false;
  Strings packages; // both as in Setup
  Strings notes;
};

// The model's own parameters, and the weights that its importer moved out.
std::vector<Parameters> parameters_of(const LocalModel& model, const ImportedSource& source);

struct Module {
  fs::path file;
  std::string sha256;
  std::vector<ExportedFunction> functions;
  Compilation compilation;
  bool has_assertions = false;
  bool is_lone_executable = false; // then it is no module at all, and can only be compiled
};

struct SequenceOutput {
  std::string title;
  bool is_state = false; // a buffer or an argument, and not a result
  std::optional<Value> initial;
  bool is_argument = false; // the very tensor that `initial` was given as
};

// Several calls, which a further module makes as one; see iree/call_driver.hpp.
struct DrivenSequence {
  struct Step {
    std::string function;
    std::vector<std::size_t> operands; // indexes into the inputs followed by the steps' results
  };

  fs::path driver;
  std::vector<SequenceOutput> outputs;
  std::vector<Step> steps;
};

// A function with everything that it needs. Its files are on this host.
struct Call {
  std::string function;
  std::size_t result_count = 0;
  std::vector<Value> inputs;       // none is left to generate
  std::vector<Value> given_inputs; // the same, as the user would write them
  std::vector<Parameters> parameters;
  Strings modules;
  std::string sha256; // of the inputs, the parameters and those modules
  bool inputs_are_made_up = false;
  bool demotes_f64 = false; // its source takes f64, which the compiler has turned into f32
  Batching batching = Batching::by_flags;
  std::shared_ptr<const DrivenSequence> sequence; // then `function` only describes the calls
};

// Advice for an error that comes from the compiler turning f64 into f32.
std::string advice_on_f64();

// Short enough for a message or a record.
std::string describe_input(const Value& input);
std::string describe_inputs(const std::vector<Value>& inputs);

// What the outputs must be, where that is known before anything runs.
struct Expectation {
  std::vector<Value> values;
  std::string origin = "the expected values";
  Strings left_out; // the calls and buffers of a sequence that it says nothing of
};

// If a case fails on the way, the members that it did not reach stay empty.
struct PreparedCase {
  LocalModel model;
  ImportedSource source;
  Module module;
  std::optional<Module> reference_module;
  Call call;
  std::optional<Module> debug_module; // for a full trace
  Expectation expected;
};

Result<> check_callable(const PreparedCase& made);

// One for each result of the function; nothing for one that was not wanted or is not a tensor.
using Outputs = std::vector<std::optional<Tensor>>;

// A call that is made only to check the case: with other inputs than the timed ones, or through a call
// driver.
struct Probe {
  std::vector<Value> inputs;
  std::string driver_function; // empty to call the function itself
  fs::path driver;
};

// What a case should have given. It is kept on disk, as many cases may be waiting for their repro folders.
struct Missed {
  TempFolder folder;
  std::vector<Value> outputs;
  std::optional<Probe> probe;
};

// The outputs that have been compared, by titles such as "result 1 of main".
struct Coverage {
  std::set<std::string> told;               // outputs whose comparison could have failed
  std::map<std::string, std::string> blind; // outputs whose comparison could not, and why
  std::optional<std::string> doubt;         // a difference that made-up inputs may be to blame for
};

struct Checked {
  Verification verification;
  Coverage coverage;
  std::optional<Effects> unchecked_effects; // nothing until they are looked for
  std::shared_ptr<const Missed> missed;
};

struct Latency {
  Estimate estimate;
  Measurement conditions;
};

struct KernelProfile {
  Profile profile;
  std::vector<KernelTime> kernels; // slowest first
  Duration cost{};                 // of the processes that it took

  CallProfile times() const { return {kernels, profile.call, profile.overhead}; }
  void set_times(CallProfile times);
  // Whether it accounts for the whole of a call.
  bool is_whole() const { return profile.status == ProfileStatus::complete || profile.call; }
};

struct Memory {
  std::uint64_t peak_bytes = 0;
  std::string driver; // that counted them
};

struct Measured {
  std::optional<Latency> latency;
  std::optional<Estimate> kernel_time;
  std::optional<Memory> memory;
  std::optional<KernelProfile> profile;
  std::optional<FullTrace> trace;
  std::vector<TraceCost> trace_costs;
  std::optional<Yardstick> yardstick;
  std::vector<LimitResult> limits;
};

// One call of one module on one device.
struct ModuleCall {
  DeviceSpec device;
  Flags flags;
  fs::path module;
  Call call;
  Deadline deadline;
};

ModuleCall probed(ModuleCall what, const Probe& probe);

// With the tools' `abilities`, the flags are checked and each goes only to a tool that knows it.
Result<Invocation> invocation_of(const ModuleCall& what,
                                 const std::optional<RuntimeAbilities>& abilities = {});

} // namespace paceline
