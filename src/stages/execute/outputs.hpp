#pragma once

#include "stages/execute/module_runner.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

// Calls the function once, and brings back the results that are `wanted`.
Result<Outputs> produce_outputs(ModuleRunner& runner, const std::vector<bool>& wanted);
// The same, but the results stay as files in the runner's folder until its next job. Unwanted ones are
// `ignored`.
Result<std::vector<Value>> produce_output_files(ModuleRunner& runner, const std::vector<bool>& wanted);
// The result types as the runtime prints them, since a .npy file does not tell i8 from si8. The caller must
// hold a lease.
Result<std::vector<std::optional<TensorType>>> print_result_types(ModuleRunner& runner);

// Where the expected outputs come from.
enum class Authority : std::uint8_t {
  stated,   // the user gave them
  computed, // by a reference or a base
  none,     // by another version, which may be the wrong one
};

// How outputs are compared, and how messages refer to them.
struct OutputRule {
  std::string function;
  std::string reference; // where the right outputs come from
  Tolerance tolerance;
  Authority authority = Authority::computed;
  std::size_t result_count = SIZE_MAX;            // any further outputs are the arguments
  std::string occasion;                           // as in " in a second call"
  std::shared_ptr<const DrivenSequence> sequence; // which has titles of its own
  std::map<std::size_t, Slice> slices;            // by output, where only that part is compared
};

// As in "result 1 of main".
std::string output_title(std::size_t index, const OutputRule& rule);

struct OutputCheck {
  Verification verification;
  std::optional<Error> mismatch;
  Outputs missed; // what it should have given, after a mismatch
  Coverage coverage;
};

// Compares where both have a tensor. The verdict adds to that of an `earlier` check.
OutputCheck check_outputs(const Outputs& actual, const Outputs& expected, const OutputRule& rule,
                          const Checked& earlier = {});
// The same, against the model's expected values. Fails if they cannot be checked.
Result<OutputCheck> check_against_values(const Outputs& actual, const std::vector<Value>& values,
                                         const OutputRule& rule);

OutputRule output_rule_of(const CaseRun& run, std::string reference,
                          Authority authority = Authority::computed);

// Keeps the verdict. A mismatch ends the case.
Result<> accept_check(CaseRun& run, OutputCheck check, const std::optional<Probe>& probe = {});

} // namespace paceline
