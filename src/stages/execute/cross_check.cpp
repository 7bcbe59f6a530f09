#include "stages/execute/cross_check.hpp"

#include "base/interrupt.hpp"
#include "iree/call_driver.hpp"
#include "record/outcome.hpp"
#include "stages/execute/further_inputs.hpp"
#include "stages/prepare/call_driver.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

std::string occasion_of(const std::vector<Value>& inputs) {
  return " on the made-up inputs " + shorten(describe_inputs(inputs), 200);
}

// Only exact zeros count. A result that is merely small may be rounding error, which larger inputs would
// magnify.
bool has_no_number_but_zero(const std::optional<Tensor>& tensor) {
  return tensor && blindness_of(*tensor, tensor->type.element, {.atol = 0}) != Blindness::none;
}

// An argument that neither side changed says nothing about what they computed, so it is not counted as a
// match.
Result<> drop_if_unchanged(const std::optional<Tensor>& ours, std::optional<Tensor>& theirs,
                           const Value& input) {
  if (ours && theirs && ours->bytes == theirs->bytes &&
      ours->bytes == TRY(load_value(input, ours->type.element)).bytes) {
    theirs.reset();
  }
  return {};
}

struct InputSet {
  std::vector<Value> plan; // as in 4xf32=random
  std::vector<Value> files;
  std::string occasion;      // names them in messages; empty for the timed inputs
  bool are_doubtful = false; // they may be out of range, where any answer is allowed
};

class CrossCheck {
public:
  CrossCheck(CaseRun& run, const Witness& witness)
    : m_run(run), m_witness(witness), m_call(run.prepared.call), m_best{m_call.given_inputs, m_call.inputs} {}

  Result<> check(const Outputs& actual, const Outputs& expected) {
    TRY(accept_check(m_run, TRY(m_run.step(Stage::verify, [&] { return compare_timed(actual, expected); }))));
    const Effects own = m_run.checked.unchecked_effects.value_or(Effects());
    const Effects effects{own.keeps_state || m_witness.effects.keeps_state,
                          own.changes_arguments || m_witness.effects.changes_arguments};
    const bool tries_others = m_call.inputs_are_made_up && (m_call.result_count > 0 || effects.any());
    const bool restricts_integers = tries_others && TRY(may_restrict_integers());
    // Zero inputs hide many bugs even when the outputs are not zero: a + 1 and a * b + 1 agree on them.
    if (tries_others && !restricts_integers) {
      TRY(try_inputs({with_other_integers(m_best.plan, OtherIntegers::one_to_three)}, all_results()));
    }
    if (tries_others) {
      TRY(try_positive_floats(actual, expected));
    }
    if (effects.any()) {
      m_run.checked.unchecked_effects = TRY(check_effects(effects)) ? Effects() : effects;
    }
    // Integers that may be out of range come last, since a difference on them cannot count as a mismatch.
    if (restricts_integers) {
      TRY(try_doubtful_integers(effects));
    }
    if (Verification& verification = m_run.checked.verification; !verification.reference) {
      const Effects left_out = m_run.checked.unchecked_effects.value_or(Effects());
      verification.reference = m_witness.rule.reference;
      verification.reason =
        fmt::format("its output is unchecked: {} returns no tensor, and {}", m_call.function,
                    left_out.any() || left_out.are_unknown ? "its effects cannot be seen without its source"
                                                           : "changes no argument");
    }
    return {};
  }

private:
  std::vector<bool> all_results() const { return std::vector(m_call.result_count, true); }

  Result<OutputCheck> compare_timed(const Outputs& actual, const Outputs& expected) const {
    if (!m_call.sequence || actual.size() != expected.size()) {
      return check_outputs(actual, expected, m_witness.rule, m_run.checked);
    }
    Outputs changed = expected;
    for (std::size_t i = 0; i < changed.size(); ++i) {
      if (const std::optional<Value>& initial = m_call.sequence->outputs[i].initial) {
        TRY(drop_if_unchanged(actual[i], changed[i], *initial));
      }
    }
    return check_outputs(actual, changed, m_witness.rule, m_run.checked);
  }

  Result<bool> may_restrict_integers() {
    if (!has_integers(m_call.given_inputs)) {
      return false;
    }
    return !m_witness.takes_any_integers ||
           !TRY(m_run.step(Stage::verify, [&] { return takes_any_integers(m_run); }));
  }

  Result<> try_positive_floats(const Outputs& actual, const Outputs& expected) {
    std::vector<bool> wanted(m_call.result_count);
    for (std::size_t i = 0; i < std::min(wanted.size(), expected.size()); ++i) {
      wanted[i] = m_run.checked.coverage.blind.contains(output_title(i, m_witness.rule)) &&
                  has_no_number_but_zero(actual[i]) && has_no_number_but_zero(expected[i]);
    }
    if (!has(wanted, true)) {
      return {};
    }
    return try_inputs({with_positive_floats(m_best.plan)}, wanted);
  }

  Result<> try_doubtful_integers(const Effects& effects) {
    TRY(try_inputs(
      {.plan = with_other_integers(m_best.plan, OtherIntegers::zeros_and_ones), .are_doubtful = true},
      all_results()));
    if (m_best.are_doubtful && effects.any() && !m_run.checked.unchecked_effects.value_or(Effects()).any()) {
      TRY(check_effects(effects));
    }
    return {};
  }

  // Compares on `inputs`, which become m_best if the witness can run them.
  Result<> try_inputs(InputSet inputs, const std::vector<bool>& wanted) {
    if (inputs.plan == m_best.plan) {
      return {};
    }
    inputs.files =
      TRY(m_run.step(Stage::verify, [&] { return settle_values(m_run.env().artifacts, inputs.plan); }));
    inputs.occasion = occasion_of(inputs.plan);
    InputSet earlier = std::exchange(m_best, std::move(inputs));
    if (!TRY(compare_on({m_best.files}, wanted, m_call.result_count, ""))) {
      m_run.log.warn(fmt::format("{} fails{}, so those were not checked; give real ones with --input",
                                 m_witness.rule.reference, m_best.occasion));
      m_best = std::move(earlier);
    }
    return {};
  }

  // Compares the arguments after a call, and the outputs of a second call. False if that is not possible.
  Result<bool> check_effects(const Effects& effects) {
    const std::optional<fs::path> driver = call_driver_of(m_run);
    TRY(m_run.step(Stage::verify, [] { return check_interrupt(); }));
    if (!driver) {
      return false;
    }
    std::vector<bool> arguments;
    arguments.reserve(m_best.files.size());
    for (const Value& input : m_best.files) {
      arguments.push_back(effects.changes_arguments && is_tensor(input));
    }
    // One call comes first, because a wrong change can undo itself in two.
    if (effects.changes_arguments &&
        !TRY(compare_on({m_best.files, k_call_once, *driver}, arguments, 0, " after the call"))) {
      return false;
    }
    std::vector wanted = all_results();
    append(wanted, arguments);
    return compare_on({m_best.files, k_call_twice, *driver}, wanted, m_call.result_count,
                      " after a second call");
  }

  // False if the witness cannot make that call, which is then no fault of the case.
  Result<bool> compare_on(const Probe& probe, const std::vector<bool>& wanted, std::size_t result_count,
                          const std::string& when) {
    std::optional<Outputs> expected = TRY(m_run.step(Stage::verify, [&]() -> Result<std::optional<Outputs>> {
      Result<Outputs> outputs = m_witness.outputs_for(probe, wanted);
      TRY(check_interrupt());
      return outputs ? std::optional(std::move(*outputs)) : std::nullopt;
    }));
    if (!expected) {
      return false;
    }
    OutputRule rule = m_witness.rule;
    rule.result_count = result_count;
    rule.occasion = when + m_best.occasion;
    const auto compare = [&]() -> Result<OutputCheck> {
      const Outputs actual =
        TRY(at(trim(rule.occasion), run_probe(m_run, m_run.module_call(), probe, wanted)));
      for (std::size_t i = result_count; i < std::min(actual.size(), expected->size()); ++i) {
        TRY(drop_if_unchanged(actual[i], (*expected)[i], probe.inputs[i - result_count]));
      }
      return check_outputs(actual, *expected, rule, m_run.checked);
    };
    OutputCheck check = TRY(m_run.step(
      Stage::run, [&] { return m_best.are_doubtful ? without_blame(compare(), rule) : compare(); }));
    TRY(accept_check(m_run, std::move(check), probe));
    return true;
  }

  // On inputs that may be out of range, a match counts, but a difference or a crash only leaves the case
  // unchecked.
  Result<OutputCheck> without_blame(Result<OutputCheck> check, const OutputRule& rule) {
    TRY(check_interrupt());
    if (check ? !check->mismatch : failed_with(Stage::run, check.error()).kind == CaseFailed::Kind::error) {
      return check;
    }
    if (std::optional<std::string>& doubt = m_run.checked.coverage.doubt; !doubt) {
      const std::string what = check ? "differs from " + rule.reference + rule.occasion
                                     : "fails" + rule.occasion + " and " + rule.reference + " does not";
      doubt = fmt::format("its output is unchecked: it {}, but those inputs may be out of range as indices "
                          "or divisors; give real ones with --input",
                          what);
    }
    return check_outputs({}, {}, rule, m_run.checked);
  }

  CaseRun& m_run;
  const Witness& m_witness;
  const Call& m_call;
  InputSet m_best; // the most telling so far
};

} // namespace

Result<Outputs> run_probe(CaseRun& run, const ModuleCall& what, const Probe& probe,
                          const std::vector<bool>& wanted) {
  ModuleRunner runner = TRY(ModuleRunner::open(probed(what, probe), run.toolchain(), run.env(), run.log));
  return produce_outputs(runner, wanted);
}

Result<> cross_check(CaseRun& run, const Outputs& actual, const Outputs& expected, const Witness& witness) {
  return CrossCheck(run, witness).check(actual, expected);
}

} // namespace paceline
